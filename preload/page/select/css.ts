/** Matches a caller's CSS selector. Adds `:has-text()` and `:visible`, and never matches on a secret attribute. */
import { isTraversal, parse, SelectorType, stringify, type Selector } from 'css-what';
import { queryDeep } from '../dom/elements.ts';
import { visibleElementFor } from '../tree/seen.ts';
import { folded } from '../dom/words.ts';
import { secretAttributeTest } from '../tree/secret-attributes.ts';

type Test = (element: Element) => boolean;

export interface Css {
  all(root: Document | Element): Element[];
  fits: Test;
}

const HAS_TEXT = /:(?:has-text|contains)\(\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'|([^"'()]+))\s*\)/gi;
const CUSTOM_PSEUDOS = new Set(['has-text', 'visible']);
const SCOPE: Selector = { type: SelectorType.Pseudo, name: 'scope', data: null };

/** Returns `undefined` if the selector is invalid. */
export function compileCss(source: string, holdsText: (element: Element, words: string) => boolean): Css | undefined {
  const texts: string[] = [];
  // Texts are replaced by indexes, because the parser mishandles brackets inside quotes.
  const numbered = source.replace(HAS_TEXT, (_all, double?: string, single?: string, bare?: string) => {
    return `:has-text(${texts.push(folded((double ?? single ?? bare ?? '').replace(/\\(.)/g, '$1'))) - 1})`;
  });
  try {
    const list = parse(numbered).map(anchored);
    if (list.some((selector) => isTraversal(selector.at(-1) ?? SCOPE))) return undefined;
    const matcher = new Matcher((element, index) => holdsText(element, texts[index] ?? ''));
    const isPlain = !list.flat().some((token) => matcher.isCustom(token));
    // The browser gets only the re-serialized parse, so that no alternative spelling can bypass the secret check.
    const native = list.map((selector) => matcher.nativePart(selector)).join();
    const exact = matcher.anyOf(list);
    document.createElement('p').matches(native);
    return {
      all(root) {
        matcher.scope = root instanceof Element ? root : root.documentElement;
        return isPlain ? queryDeep(native, root) : queryDeep(native, root).filter(exact);
      },
      fits(element) {
        matcher.scope = element;
        return exact(element);
      },
    };
  } catch {
    return undefined;
  }
}

function anchored(selector: Selector[]): Selector[] {
  return selector[0] && isTraversal(selector[0]) ? [SCOPE, ...selector] : selector;
}

class Matcher {
  scope: Element | undefined;
  readonly #holdsText: (element: Element, index: number) => boolean;
  readonly #isSecretAttribute = secretAttributeTest();

  constructor(holdsText: (element: Element, index: number) => boolean) {
    this.#holdsText = holdsText;
  }

  /** Whether the token must be matched here rather than by the browser. */
  isCustom(token: Selector): boolean {
    if (token.type === SelectorType.Attribute) return token.ignoreCase !== 'quirks' && !!this.#isSecretAttribute;
    if (token.type !== SelectorType.Pseudo) return false;
    if (Array.isArray(token.data)) return token.data.flat().some((each) => this.isCustom(each));
    if (token.data?.includes('[')) throw new SyntaxError('An attribute test in a place where it is not checked');
    return CUSTOM_PSEUDOS.has(token.name);
  }

  /** A native selector that matches a superset of this one. */
  nativePart(selector: Selector[]): string {
    const loose = selector.flatMap((token, index): Selector[] => {
      const previous = selector[index - 1];
      if (!this.isCustom(token)) return [token];
      return !previous || isTraversal(previous) ? [{ type: SelectorType.Universal, namespace: null }] : [];
    });
    return stringify([loose]);
  }

  anyOf(list: Selector[][]): Test {
    const tests = list.map((selector) => this.#complex(selector));
    return (element) => tests.some((test) => test(element));
  }

  #complex(selector: Selector[]): Test {
    const at = selector.findLastIndex(isTraversal);
    const tests = selector.slice(at + 1).map((token) => this.#simple(token));
    if (at >= 0) {
      const left = this.#complex(selector.slice(0, at));
      const type = selector[at]?.type;
      const step =
        type === SelectorType.Child || type === SelectorType.Descendant ? 'parentElement' : 'previousElementSibling';
      const once = type === SelectorType.Child || type === SelectorType.Adjacent;
      tests.push((element) => {
        for (let at = element[step]; at; at = once ? null : at[step]) if (left(at)) return true;
        return false;
      });
    }
    return (element) => tests.every((test) => test(element));
  }

  #simple(token: Selector): Test {
    if (token.type === SelectorType.Pseudo && token.name === 'scope') return (element) => element === this.scope;
    if (token.type !== SelectorType.Pseudo || !this.isCustom(token)) {
      const css = stringify([[token]]);
      document.createElement('p').matches(css);
      const guarded = token.type === SelectorType.Attribute && this.isCustom(token) ? token.name : undefined;
      return (element) => element.matches(css) && !(guarded && this.#isSecretAttribute?.(element, guarded));
    }
    if (token.name === 'visible') return (element) => visibleElementFor(element) !== undefined;
    if (!Array.isArray(token.data)) return (element) => this.#holdsText(element, Number(token.data));
    if (token.name === 'has') return this.#has(token.data);
    const fits = this.anyOf(token.data);
    if (token.name === 'not') return (element) => !fits(element);
    if (token.name === 'is' || token.name === 'where') return fits;
    throw new SyntaxError(`:${token.name}() cannot hold this`);
  }

  #has(list: Selector[][]): Test {
    const relative = list.map((selector) =>
      anchored(selector[0] && isTraversal(selector[0]) ? selector : [{ type: SelectorType.Descendant }, ...selector]),
    );
    const fits = this.anyOf(relative);
    const looksBeside = relative.some(([, first]) => /adjacent|sibling/.test(first?.type ?? ''));
    return (element) => {
      const outer = this.scope;
      this.scope = element;
      const found = [...((looksBeside && element.parentElement) || element).querySelectorAll('*')].some(fits);
      this.scope = outer;
      return found;
    };
  }
}
