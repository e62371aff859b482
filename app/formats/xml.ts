/** Helpers for the XML in Office files. Names are matched without their namespace prefix, which varies by producer. */
import { parseXml, XmlElement } from '@rgrove/parse-xml';

export type { XmlElement };

export function xmlOf(text: string): XmlElement | undefined {
  return parseXml(text, { ignoreUndefinedEntities: true }).root ?? undefined;
}

export function nameOf({ name }: XmlElement): string {
  return name.slice(name.indexOf(':') + 1);
}

export function children(element: XmlElement | undefined, name?: string): XmlElement[] {
  return (element?.children ?? []).filter(
    (each): each is XmlElement => each instanceof XmlElement && (!name || nameOf(each) === name),
  );
}

/** The first element at this path of names. */
export function child(element: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return path.reduce((parent, name) => children(parent, name)[0], element);
}

/** The outermost elements of this name, at any depth. */
export function descendants(element: XmlElement | undefined, name: string): XmlElement[] {
  return children(element).flatMap((each) => (nameOf(each) === name ? each : descendants(each, name)));
}

export function attribute(element: XmlElement | undefined, name = 'val'): string | undefined {
  for (const key in element?.attributes) if (key === name || key.endsWith(`:${name}`)) return element.attributes[key];
  return undefined;
}

/** A toggle such as `<strike/>` is on unless its value says otherwise. */
export function isOn(element: XmlElement | undefined): boolean {
  return element !== undefined && !/^(0|false|off)$/.test(attribute(element) ?? '');
}

/** Indexes elements by the value of one attribute. */
export function byAttribute(elements: XmlElement[], key: string): Map<string | undefined, XmlElement> {
  return new Map(elements.map((each) => [attribute(each, key) ?? '', each]));
}
