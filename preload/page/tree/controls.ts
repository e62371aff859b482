/** Decides whether a node is a control, and computes its name and states. Runs after the node's children are built. */
import { flatChildren } from '../dom/elements.ts';
import { visibleElementFor, isSeen, fieldBoxOf } from './seen.ts';
import { folded, oneLine } from '../dom/words.ts';
import { accessibleName, explicitName, hintOf, labellersOf, MAX_NAME_CHARS } from './names.ts';
import { isEditingHost, isIconInTab, isNativeField, listensForClicks, roleOf, VALUE_ROLES } from './roles.ts';
import { quoted, fingerprintOf, statesByClass, statesOf } from './states.ts';
import type { Control, PageNode } from './node.ts';
import { markedTextOf, withoutMarks } from './text.ts';

/** A clickable thing with more text than this is a container, whose content is laid out as usual. */
const MAX_CLICKABLE_CHARS = 200;
const MAX_INNER_CONTROLS = 6;
const HAS_A_WORD = /[\p{L}\p{N}]{2}|\p{Lo}/u;

function isCustom(role: string): boolean {
  return role === 'clickable' || role === 'draggable';
}

/** The outermost controls in a node. */
export function controlsIn(node: PageNode, found: PageNode[] = []): PageNode[] {
  for (const child of node.children) {
    if (typeof child === 'string') continue;
    if (child.control) found.push(child);
    else if (child.hasControl) controlsIn(child, found);
  }
  return found;
}

export function controlOf(node: PageNode, role: string): Control | undefined {
  const { element } = node;
  if (isNativeField(element)) return fieldControl(node, element, role);
  if (isEditingHost(element) && role !== 'spinbutton') return namedControl(node, role, '', [], statesOf(element));
  const nested = node.hasControl ? controlsIn(node) : [];
  if (isCustom(role) || role === 'treeitem' || role === 'row') return containerControl(node, role, nested);

  let inner = nested.filter((each) => isSeparateControl(each, role));
  let shown = wordsOf(node, inner);
  const only = inner.length === 1 ? inner[0] : undefined;
  // Treat two nested elements as one control, such as a link that fills a menu item.
  if (!shown && only && only.kind !== 'field' && !VALUE_ROLES.has(role)) shown = wordsOf(node, (inner = []));
  if (role === 'group')
    return namedControl(node, role, '', inner, statesOf(element, markedTextOf(node).replaceAll(' ', '')));
  if (VALUE_ROLES.has(role)) return namedControl(node, role, '', inner, statesOf(element, shown));
  return namedControl(node, role, shown, inner, statesOf(element));
}

function isSeparateControl({ element, control, kind }: PageNode, outerRole: string): boolean {
  if (!control || element.ariaHidden === 'true') return false;
  if (isCustom(control.role)) return listensForClicks.has(element) || isIconInTab(element);
  return !(kind === 'field' && /^(checkbox|radio|switch)$/.test(outerRole));
}

/** The node's text without that of its inner controls. `keepsLinks` keeps link text, which is part of the sentence. */
function wordsOf(node: PageNode, inner: PageNode[], keepsLinks = false): string {
  const apart = new Set(keepsLinks ? inner.filter(({ control }) => control?.role !== 'link') : inner);
  return markedTextOf(node, (each) => each.kind === 'field' || apart.has(each));
}

/** Handles a clickable element that may be a whole row, card or tree branch with other controls inside. */
function containerControl(node: PageNode, role: string, nested: PageNode[]): Control | undefined {
  const { element, visibility } = node;
  const onlyListens = role === 'clickable' && visibility.style.cursor !== 'pointer';
  const holdsList = onlyListens && node.tag !== 'li' && element.querySelector('li + li') !== null;
  const isLarge = node.hasStructure || holdsList || nested.length > MAX_INNER_CONTROLS;
  // A click listener on a large container usually just delegates for its contents.
  if (onlyListens && isLarge && node.kind !== 'row' && (nested.length > 0 || node.kind !== 'heading')) return undefined;
  if (onlyListens && nested.length > 0 && (node.tag === 'form' || isOnlyFields(node, nested))) return undefined;
  const shown = isLarge ? '' : wordsOf(node, nested);
  if (isCustom(role) && !isLarge && nested.some((each) => isDecorationOf(each, shown))) return undefined;
  if (isLarge || shown.length > MAX_CLICKABLE_CHARS) {
    if (onlyListens && !isLarge && nested.length > 0) return undefined;
    const name = explicitName(element) || (element.getAttribute('title') ?? '');
    return { ...namedControl(node, role, '', [], statesOf(element), name), isContainer: true };
  }
  if (role === 'clickable' && !shown) {
    const isWrapper = nested.length === 1 && !isCustom(nested[0]?.control?.role ?? '');
    if (nested.length > 0 && (onlyListens || isWrapper)) return undefined;
    const hadNoArea = hasNoArea(element);
    node.dependencies = { ...node.dependencies, isUnchanged: () => hasNoArea(element) === hadNoArea };
    if (nested.length === 0 && hadNoArea && !explicitName(element)) return undefined;
  }
  return namedControl(node, role, shown && wordsOf(node, nested, true), nested, statesOf(element));
}

function hasNoArea(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width === 0 || height === 0;
}

/** Whether the node contains only controls and their labels. */
function isOnlyFields(node: PageNode, nested: PageNode[]): boolean {
  return markedTextOf(node, (each) => each.isLabelText || nested.includes(each)) === '';
}

/** Whether a wrapper showing `words` is just this field's border, label or value, rather than a separate control. */
function isDecorationOf({ control, visibility }: PageNode, words: string): boolean {
  if (!control || !VALUE_ROLES.has(control.role)) return false;
  return !/^(textbox|searchbox)$/.test(control.role) || !visibility.shown || control.name.includes(words);
}

function namedControl(
  node: PageNode,
  role: string,
  shown: string,
  inner: PageNode[],
  states: string[],
  fixedName?: string,
): Control {
  const { element } = node;
  const labellers = labellersOf(element);
  const sources = [...labellers];
  const name = fixedName ?? (shown ? nameWith(element, role, shown) : accessibleName(element, role));
  const hint = name || fixedName !== undefined || showsValue(role, states) ? '' : hintOf(element, sources);
  if (sources.length > 0 || 'labels' in element || element.hasAttribute('aria-labelledby'))
    node.dependencies = { ...node.dependencies, labellers, sources };
  const all = [...states, ...statesByClass(element, states)];
  return { element, role, name: name || hint, isHint: hint !== '', states: all, isContainer: false, inner };
}

function showsValue(role: string, states: string[]): boolean {
  return role === 'combobox' && states.some((state) => state.startsWith('='));
}

/** Combines the accessible name with the visible text where they differ. */
function nameWith(element: Element, role: string, shown: string): string {
  const name = HAS_A_WORD.test(shown) ? explicitName(element) : accessibleName(element, role);
  if (!name || name === shown) return shown;
  const [nameWords, shownWords] = [name, shown].map((each) =>
    folded(withoutMarks(each).replace(/…$/, '')).replaceAll(' ', ''),
  ) as [string, string];
  if (shownWords.includes(nameWords)) return shown;
  return nameWords.includes(shownWords) ? name : `${name}: ${shown}`;
}

function fieldControl(node: PageNode, field: Parameters<typeof fingerprintOf>[0], role: string): Control {
  const labellers = labellersOf(field);
  const sources = [...labellers];
  const name = accessibleName(field, role);
  const hint = name ? '' : hintOf(field, sources);
  const stamp = fingerprintOf(field);
  node.dependencies = { ...node.dependencies, isUnchanged: () => fingerprintOf(field) === stamp, labellers, sources };
  const states = [...drawnValueOf(node, role), ...statesOf(field)];
  return { element: field, role, name: name || hint, isHint: hint !== '', states, isContainer: false, inner: [] };
}

/** A non-editable combobox leaves its input empty and renders the value next to it. */
function drawnValueOf(node: PageNode, role: string): string[] {
  const field = node.element as HTMLInputElement;
  if (role !== 'combobox' || field.value !== '' || !(field.readOnly || !node.visibility.shown)) return [];
  node.dependencies = { ...node.dependencies, always: true };
  const isAside = (element: Element): boolean =>
    element.matches('label, [class*=placeholder i], [aria-live], [role=listbox], style, svg') || !isSeen(element);
  const wordsIn = (element: Element): string =>
    flatChildren(element)
      .map((each) =>
        each instanceof Text ? each.data : each instanceof Element && !isAside(each) ? ` ${wordsIn(each)} ` : '',
      )
      .join('');
  const words = oneLine(wordsIn(fieldBoxOf(field))).replace(/\s*[▾▼⌄]$/, '');
  return words && words !== accessibleName(field) ? [quoted(words)] : [];
}

/**
 * Marks a label whose text is already its field's name, so that it is not printed twice. The label of a hidden field
 * becomes the control.
 */
export function finishLabel(node: PageNode, label: HTMLLabelElement): void {
  const field = label.control;
  // The label's field may be added later.
  if (!field || !isNativeField(field)) return void (node.dependencies = { always: true });
  const visible = visibleElementFor(field);
  node.dependencies = { always: visible !== field || !isSeen(label), labellers: labellersOf(field), sources: [field] };
  if (!visible) return;
  const others = controlsIn(node).filter(({ element }) => element !== field);
  const words = wordsOf(node, []);
  const name = accessibleName(field);
  node.isLabelText =
    others.every(({ control }) => control && isCustom(control.role)) &&
    words.length < MAX_NAME_CHARS &&
    name.replaceAll(' ', '').includes(words.replace(/ |^\*|\*$/g, ''));
  if (visible === label) node.control = { ...fieldControl(node, field, roleOf(field) ?? 'field'), isContainer: true };
}
