/** Records script activity that causes no DOM mutation: style sheet edits, new click listeners and new shadow roots. */
import { CLICK_EVENTS } from '#app/contract/page-reading.ts';
import { answer } from '../dom/channel.ts';

/** Calls `note` before each use of a method, getter or setter. */
function watch(
  owner: object,
  name: string,
  way: 'value' | 'get' | 'set',
  note: (self: unknown, args: unknown[]) => void,
): void {
  const native = Reflect.get(Object.getOwnPropertyDescriptor(owner, name) ?? {}, way) as () => unknown;
  const { apply } = Reflect;
  const watched = new Proxy(native, {
    apply(target, self: unknown, args: unknown[]): unknown {
      note(self, args);
      return apply(target, self, args);
    },
  });
  Object.defineProperty(owner, name, { [way]: watched });
}

/** Records which style sheets scripts have accessed, and so may have edited. */
export function watchSheets(): void {
  const handled = new WeakSet<object>();
  const note = (sheet: unknown): unknown => sheet instanceof Object && handled.add(sheet);
  for (const name of ['cssRules', 'rules']) watch(CSSStyleSheet.prototype, name, 'get', note);
  for (const name of ['insertRule', 'deleteRule', 'addRule', 'removeRule', 'replace', 'replaceSync'])
    watch(CSSStyleSheet.prototype, name, 'value', note);
  answer('handled-sheets', () =>
    [...document.styleSheets, ...document.adoptedStyleSheets].map((sheet) => Number(handled.has(sheet))).join(''),
  );
}

/** Counts the click listeners and shadow roots added to elements that are already in the page. */
export function watchListeners(): void {
  let count = 0;
  let shadows = 0;
  const note = (target: unknown): void => {
    if (target instanceof Element && target.isConnected) count++;
  };
  watch(EventTarget.prototype, 'addEventListener', 'value', (target, [type]) => {
    if (CLICK_EVENTS.has(type as string)) note(target);
  });
  for (const { prototype } of [HTMLElement, SVGElement])
    for (const type of CLICK_EVENTS) watch(prototype, `on${type}`, 'set', note);
  watch(Element.prototype, 'attachShadow', 'value', (host) => {
    note(host);
    shadows++;
  });
  answer('wiring', () => String(count));
  answer('shadows', () => String(shadows));
}
