/**
 * Computes accessible names. No library is used, because names must cross shadow roots and never include field values.
 */
import { flatChildren, flatParent, selfAndAncestors, shadowOf } from '../dom/elements.ts';
import { isSeen } from './seen.ts';
import { oneLine, shorten } from '../dom/words.ts';
import { isField, isNativeField, NATIVE_CONTROLS, roleOf, takesOwnClick, VALUE_ROLES } from './roles.ts';

export const MAX_NAME_CHARS = 120;
const MAX_DEPTH = 30;
const LONGEST_NEIGHBOUR_CHARS = 60;
const CHOOSER = 'select, [role=combobox], [role=listbox], [aria-haspopup]';
const ICON_GLYPHS = /[\ue000-\uf8ff]/g;
const ICON_CLASS =
  /(?:\b(?:octicon|fa|bi|mdi|lucide|ti|ph|ri)|icon)(?:-|__?)(?!solid|regular|button|btn|only|sm|lg|fw|wrap)([a-z][\w-]+)/;
/** Class name parts that describe layout or state rather than purpose. */
const GENERIC_CLASS_WORDS =
  /^(btn|button|icons?|svg|img|image|link|item|wrap(per)?|container|inner|outer|root|flex|grid|block|inline|relative|absolute|cursor|pointer|clickable|active|small|large|primary|secondary|default|rounded|text|bg|items|justify|center|hover|js|ui|css|is|has|fa[srb]?|.{1,2})$/;

const STATE_CLASS = /(^|[-_])(hover(ed)?|focus(ed)?|active|selected|current|checked|disabled|hide|hidden)$/i;

let labelIndex: Map<Node, Map<Element, HTMLLabelElement[]>> | undefined;

/**
 * Runs `work`, which must not change the page, with labels indexed. `element.labels` searches the page on each call.
 */
export function withLabelIndex<Result>(work: () => Result): Result {
  labelIndex = new Map();
  try {
    return work();
  } finally {
    labelIndex = undefined;
  }
}

function labelsOf(element: Element): Element[] {
  if (!('labels' in element)) return [];
  if (!labelIndex) return [...((element as HTMLInputElement).labels ?? [])];
  const tree = element.getRootNode() as Document | ShadowRoot;
  let labels = labelIndex.get(tree);
  if (!labels)
    labelIndex.set(tree, (labels = Map.groupBy(tree.querySelectorAll('label'), (label) => label.control ?? label)));
  return labels.get(element) ?? [];
}

/** The elements that label this one, through `aria-labelledby` or <label>. */
export function labellersOf(element: Element): readonly Element[] {
  const referred = element.hasAttribute('aria-labelledby') ? element.ariaLabelledByElements : null;
  return referred?.length ? referred : labelsOf(element);
}

function tidy(name: string): string {
  return shorten(oneLine(name.slice(0, 20 * MAX_NAME_CHARS).replace(ICON_GLYPHS, '')), MAX_NAME_CHARS);
}

/** The name from ARIA attributes or labels, ignoring the element's content. */
export function explicitName(element: Element): string {
  const own = element.getAttribute('aria-label')?.trim() ?? '';
  if (own && !element.hasAttribute('aria-labelledby')) return tidy(own);
  const words = labellersOf(element).map((source) =>
    source === element
      ? own || (VALUE_ROLES.has(roleOf(element) ?? '') ? '' : contentOf(element, element))
      : source.ariaLabel || contentOf(source, element, !source.checkVisibility({ visibilityProperty: true })),
  );
  return tidy(words.join(' ')) || tidy(own);
}

export function accessibleName(element: Element, role = roleOf(element) ?? ''): string {
  const takesContent = !VALUE_ROLES.has(role) && !isField(element);
  const attribute = (name: string): string => tidy(element.getAttribute(name) ?? '');
  return (
    explicitName(element) ||
    tidy(nativeName(element) ?? '') ||
    (takesContent ? tidy(contentOf(element, element)) : '') ||
    attribute('title') ||
    attribute('placeholder') ||
    attribute('aria-placeholder')
  );
}

function nativeName(element: Element): string | null | undefined {
  if (element instanceof SVGElement) return element.querySelector(':scope > title')?.textContent;
  if (!(element instanceof HTMLInputElement)) return element.getAttribute('alt');
  if (!/^(button|submit|reset|image)$/.test(element.type)) return undefined;
  return element.alt || element.value || { submit: 'Submit', reset: 'Reset' }[element.type];
}

function contentOf(element: Element, named: Element, withHidden = false, depth = 0): string {
  const words = flatChildren(element).map((node) => {
    if (node instanceof Text) return node.data;
    if (!(node instanceof Element) || node === named || isNativeField(node) || depth > MAX_DEPTH) return '';
    if (/^(style|script|title|desc)$/.test(node.localName)) return '';
    const { display, visibility } = getComputedStyle(node);
    if (!withHidden && (node.ariaHidden === 'true' || display === 'none' || visibility !== 'visible')) return '';
    const stated = node.ariaLabel || nativeName(node);
    if (stated) return ` ${stated} `;
    const inner = contentOf(node, named, withHidden, depth + 1) || (node.getAttribute('title') ?? '');
    return display === 'inline' || display === 'contents' ? inner : ` ${inner} `;
  });
  return words.join('');
}

/** Guesses the purpose of an unnamed control. Other elements that the guess depends on are appended to `sources`. */
export function hintOf(element: Element, sources: Element[] = []): string {
  const inner = [element, ...(shadowOf(element) ?? element).querySelectorAll('*')].slice(0, 12);
  const first = (read: (each: Element) => string | null | undefined): string | undefined =>
    inner.map(read).find((words) => words?.trim()) ?? undefined;
  const hint = isField(element)
    ? element.getAttribute('data-placeholder') ||
      wordsBeside(element, sources) ||
      element.getAttribute('name') ||
      classWords(element)
    : first((each) => each.ariaLabel ?? each.getAttribute('title') ?? each.getAttribute('data-tooltip-content')) ||
      first(iconName) ||
      element.getAttribute('href')?.replace(/^#$|^javascript:.*/s, '') ||
      first(classWords) ||
      first(pictureName);
  return tidy(hint ?? '');
}

function iconName(element: Element): string | undefined {
  if (element instanceof SVGUseElement) return /#(?:icon-)?([a-z][\w-]+)$/i.exec(element.href.baseVal)?.[1];
  return (
    element.getAttribute('data-icon') ??
    (element.localName.endsWith('-icon') ? (element.getAttribute('name') ?? element.getAttribute('icon')) : null) ??
    ICON_CLASS.exec(element.getAttribute('class') ?? '')?.[1] ??
    (element instanceof HTMLImageElement ? pictureName(element) : undefined)
  );
}

function pictureName(element: Element): string | undefined {
  const { content, backgroundImage } = getComputedStyle(element);
  const address = element.getAttribute('src') ?? `${content} ${backgroundImage}`;
  if (address.includes('data:')) return undefined;
  return /(?:^|\/)([a-z][a-z_-]{1,30})\.(?:svg|png|gif|webp|jpe?g|ico)\b/i.exec(address.slice(0, 2000))?.[1];
}

/** Skips names with digits, which are usually generated or sizes. */
function classWords(element: Element): string {
  const names = [...element.classList, element.id].filter((name) => /^[a-z_-]{3,40}$/i.test(name));
  const meaningful = names.filter((name) =>
    name.split(/[-_]+/).some((word) => !GENERIC_CLASS_WORDS.test(word.toLowerCase())),
  );
  const stable = meaningful.filter((name) => !STATE_CLASS.test(name));
  const [first] = stable;
  // Prefer a parent's more specific class, such as `port-input` over `port`.
  const around = first ? [...(element.parentElement?.classList ?? [])] : [];
  const specific = around.find(
    (name) => name.startsWith(`${first}-`) && /^[a-z_-]+$/i.test(name) && !STATE_CLASS.test(name),
  );
  return specific ?? stable.slice(0, 2).join(' ');
}

/**
 * The nearest text that looks like this field's label: before the field, or after it for a checkbox or radio button.
 */
function wordsBeside(field: Element, sources: Element[]): string | undefined {
  const sides = ['previousSibling', 'nextSibling'] as const;
  const toggles = field.matches('[type=checkbox], [type=radio]');
  for (const element of selfAndAncestors(field).take(4)) {
    // Text next to a row that has its own text belongs to another item.
    if (element !== field && element.matches('li, tr, [role=row]') && element.textContent.trim()) break;
    const parent = flatParent(element);
    if (parent) sources.push(parent);
    let followsField = false;
    for (const side of toggles ? sides.toReversed() : sides) {
      for (let node = element[side]; node; node = node[side]) {
        followsField ||=
          side === 'previousSibling' && node instanceof Element && node.matches(`${CHOOSER}, :has(${CHOOSER})`);
        if (node instanceof Element && isOtherControl(node, toggles && side === 'nextSibling')) break;
        const text = oneLine(node instanceof Text ? node.data : shortText(node, field));
        if (text.length > LONGEST_NEIGHBOUR_CHARS) break;
        // Text after a text field counts only if it is marked up as a label.
        if (text && !toggles && side === 'nextSibling' && !isLabelLike(node)) break;
        if (text) return text;
      }
    }
    // Text further away belongs to another field.
    if ((followsField && element === field) || parent?.matches('form, body, tbody')) break;
  }
  return undefined;
}

/** Whether the element is another control, whose text is no label. A checkbox's own label may be clickable. */
function isOtherControl(element: Element, mayBeClickable: boolean): boolean {
  const controls = `input, textarea, button, ${CHOOSER}`;
  if (element.matches(`${NATIVE_CONTROLS}, ${controls}`) || element.querySelector(controls)) return true;
  return !mayBeClickable && element.localName !== 'label' && takesOwnClick(element);
}

function isLabelLike(node: Node): boolean {
  return (
    !(node instanceof Element) || /label|placeholder|default/i.test(`${node.localName} ${node.getAttribute('class')}`)
  );
}

function shortText(node: Node, field: Element): string {
  if (!(node instanceof Element) || !isSeen(node)) return '';
  return node.textContent.length > 50 * LONGEST_NEIGHBOUR_CHARS ? node.textContent : contentOf(node, field);
}

/** The accessible name, or else the hint. */
export function nameOf(element: Element): string {
  return accessibleName(element) || hintOf(element);
}
