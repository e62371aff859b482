/** Finds a custom dropdown's options: by role, or else as the elements that appeared when it opened. */
import type { Choice } from '#app/contract/page-acting.ts';
import { flatChildren, encloses, idOf, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import type { PageNode } from '../tree/node.ts';
import { inReadPass, nodeOf } from '../tree/page-tree.ts';
import { isSeen } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';
import { isDisabled, statesByClass, checkedStateOf } from '../tree/states.ts';
import { markedTextOf, withoutMarks } from '../tree/text.ts';

/** Icon fonts draw their icons with Unicode's private characters. */
const ICON_GLYPHS = /[\ue000-\uf8ff]/g;
const OPTION = '[role=option], [role^=menuitem], [role=treeitem]';
/** Selectors for options, from most to least reliable. */
const OPTION_SIGNS = [
  OPTION,
  '[role=radio], [role=checkbox]',
  'li, a, button, label, [data-value], .item, .option',
  '[class*=option i], [class*=item i]',
  '*',
];
const BUTTON = 'button, [role=button], input[type=button]';
const CONFIRMS = /^(ok|okay|apply|done|confirm|select|choose)( \(?\d+\)?)?$/i;
const CANCELS = /^(cancel|close|clear|reset)$/i;
const TICK_MARK = /^[✓✔☑]\ufe0f?\s*|\s*[✓✔☑]\ufe0f?$/u;
const ROW_LEVELS = 3;

/** What was visible while the list was closed, and the options' container once it is known. */
export interface Opening {
  seenBefore: WeakSet<Element>;
  list?: Element;
}

function shown(): HTMLElement[] {
  return queryDeep('body *, :host *').filter((each) =>
    each.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
}

export function beforeOpening(): Opening {
  return { seenBefore: new WeakSet(shown()) };
}

export function optionsOf(dropdown: HTMLElement, fieldBox: Element, opening: Opening): HTMLElement[] {
  const owners = [dropdown, ...dropdown.querySelectorAll('[aria-controls], [aria-owns]')];
  const listIds = owners.flatMap((owner) =>
    `${owner.getAttribute('aria-controls') ?? ''} ${owner.getAttribute('aria-owns') ?? ''}`.split(' '),
  );
  const root = dropdown.getRootNode() as Document | ShadowRoot;
  const named = listIds.flatMap((id) => (id && root.getElementById(id)) || []);
  const stated = (named.length > 0 ? named : [dropdown]).flatMap((list) => queryDeep(OPTION, list)).filter(isSeen);
  const options = stated.length > 0 ? [...new Set(stated)] : appeared(fieldBox, opening);
  // A single line may be "Loading" or "No results", in a different container.
  if (options.length > 1 && !opening.list?.isConnected)
    opening.list = selfAndAncestors(options[0] ?? null).find((each) =>
      options.every((option) => encloses(each, option)),
    );
  return options;
}

function appeared(fieldBox: Element, { seenBefore, list }: Opening): HTMLElement[] {
  // Once the list is known, anything that appears outside it is the displayed choice, not an option.
  const mayBeOption = (element: Element): boolean =>
    !list || (list.isConnected ? element !== list && encloses(list, element) : !encloses(fieldBox, element));
  const fresh = shown().filter(
    (each) =>
      !seenBefore.has(each) &&
      (each.textContent.trim() !== '' || each.querySelector('slot')) &&
      mayBeOption(each) &&
      isSeen(each),
  );
  // A list that is still opening shows its container before any text.
  const withText = new Set(
    fresh
      .filter((each) => flatChildren(each).some((node) => node instanceof Text && node.data.trim() !== ''))
      .flatMap((each) => [...selfAndAncestors(each)]),
  );
  for (const css of OPTION_SIGNS) {
    const matching = fresh.filter((each) => each.matches(css) && (css === OPTION || !isConfirmOrCancel(each)));
    const holders = new Set(matching.flatMap((each) => [...selfAndAncestors(each).drop(1)]));
    // Options with a role may be nested, as a tree's branches are.
    const innermost = css === OPTION ? matching : matching.filter((each) => !holders.has(each) && withText.has(each));
    if (innermost.length > 0) return innermost;
  }
  return [];
}

function isConfirmOrCancel(element: Element): boolean {
  const words = oneLine(element.closest(BUTTON)?.textContent ?? '');
  return CONFIRMS.test(words) || CANCELS.test(words);
}

/** The popup's OK or Apply button, without which the choice is discarded. */
export function confirmButton(options: HTMLElement[], { seenBefore }: Opening): HTMLElement | undefined {
  const popup = selfAndAncestors(options[0] ?? null)
    .filter((each) => !seenBefore.has(each) && !each.matches('html, body'))
    .toArray()
    .at(-1);
  if (!popup) return undefined;
  return queryDeep(BUTTON, popup).find(
    (each) =>
      CONFIRMS.test(oneLine(each.textContent)) && isSeen(each) && !options.some((option) => encloses(option, each)),
  );
}

/** An option's visible text, without its icons and nested options. */
function labelOf(option: HTMLElement): string {
  const node = nodeOf(option);
  const isApart = ({ kind, role }: PageNode): boolean =>
    kind === 'picture' || kind === 'field' || role === 'group' || role === 'menu';
  const words = node && withoutMarks(markedTextOf(node, isApart)).replace(ICON_GLYPHS, '');
  return oneLine(words || option.textContent || option.ariaLabel || '');
}

export function choicesOf(options: HTMLElement[]): Choice[] {
  const optionCounts = new Map<Element, number>();
  const rows = options.map((option) => [...selfAndAncestors(option).take(ROW_LEVELS)]);
  for (const each of rows.flat()) optionCounts.set(each, (optionCounts.get(each) ?? 0) + 1);
  return inReadPass(() =>
    options.map((option, index) => {
      // Without a role, the match is the text's element, and the state may be on a wrapper around it.
      const row = option.matches(OPTION)
        ? [option]
        : (rows[index] ?? []).filter((each) => optionCounts.get(each) === 1);
      const box = row.flatMap((each) => each.querySelector('[type=checkbox], [type=radio]') ?? []).at(0);
      const stated = row.flatMap((each) => each.ariaChecked ?? each.ariaSelected ?? []).at(0);
      const looks = row.flatMap((each) => statesByClass(each, []));
      const words = labelOf(option);
      const isTicked = TICK_MARK.test(words) || (box !== undefined && checkedStateOf(box) === true);
      return {
        id: idOf(option),
        label: words.replace(TICK_MARK, '') || words,
        value: option.dataset.value ?? option.getAttribute('value') ?? '',
        selected: isTicked || (stated ? stated === 'true' : looks.some((look) => /selected|checked/.test(look))),
        disabled: isDisabled(option) || looks.includes('looks:disabled'),
        isCommand: option.role
          ? option.role === 'menuitem'
          : option.matches('a[href], button, :has(> a[href]:only-child)'),
      };
    }),
  );
}

/** Scrolls a list that renders only its visible options. Returns false if it could not move. */
export function scrollList(option: Element | undefined, to: 'top' | 'down'): boolean {
  const pane = selfAndAncestors(option ?? null)
    .drop(1)
    .take(6)
    .find(
      (each) =>
        !each.matches('html, body') &&
        each.scrollHeight > each.clientHeight + 1 &&
        getComputedStyle(each).overflowY !== 'visible',
    );
  if (!pane) return false;
  const before = pane.scrollTop;
  pane.scrollTo({ top: to === 'top' ? 0 : before + pane.clientHeight * 0.9, behavior: 'instant' });
  return pane.scrollTop !== before;
}
