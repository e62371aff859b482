/** Writes an equation on one line. Just joining its text would turn ½ into 12. */
import { markScript } from '../content.ts';
import { attribute, child, children, nameOf, type XmlElement } from '../xml.ts';

/** `inner` returns the text of an element's children. Returns `undefined` if the element is not part of an equation. */
export function equationText(element: XmlElement, inner: (element?: XmlElement) => string): string | undefined {
  const kind = nameOf(element);
  const part = (name: string): string => inner(child(element, name));
  const grouped = (name: string): string => part(name).replace(/^(?![\p{L}\p{N}.]*$)[^]*/u, '($&)');
  const sign = (name: string, usual: string): string => attribute(child(element, `${kind}Pr`, name)) ?? usual;
  const scripts = (): string => markScript('_', part('sub')) + markScript('^', part('sup'));
  const each = (name: string): string[] => children(element, name).map(inner);
  switch (kind) {
    case 'f':
      return `(${grouped('num')}/${grouped('den')})`;
    case 'sSup':
    case 'sSub':
    case 'sSubSup':
      return `${part('e')}${scripts()} `;
    case 'sPre':
      return `${scripts()} ${part('e')}`;
    case 'rad':
      return `${part('deg') && `root ${part('deg')} `}√(${part('e')})`;
    case 'nary':
      return `${sign('chr', '∫')}${scripts()} ${part('e')}`;
    case 'd':
      return sign('begChr', '(') + each('e').join(sign('sepChr', '|')) + sign('endChr', ')');
    case 'func':
      return `${part('fName')} ${part('e')}`;
    case 'limLow':
    case 'limUpp':
      return `${part('e')}${markScript(kind === 'limLow' ? '_' : '^', part('lim'))} `;
    case 'm':
      return children(element, 'mr')
        .map((row) => children(row, 'e').map(inner).join(', '))
        .join('; ');
    case 'eqArr':
      return each('e').join('; ');
    default:
      return undefined;
  }
}
