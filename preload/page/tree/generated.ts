/** Reads CSS generated content (`::before` and `::after`). */
import { printable } from '../dom/words.ts';
import { foreignRulesOf, rulesOf } from './incremental/style-rules.ts';

const PSEUDO = /::?(before|after)\b/g;
const STRING = /"((?:\\.|[^"\\])*)"|\//g;
/** Characters that carry meaning. Icon glyphs, bullets, separators and quotation marks are left out. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%+\-−–±<≤≥≈~*†‡!?#@()°✓✔✗✘✕×☑☐☒★☆⚠↑↓▲▼\p{Emoji_Presentation}]/u;
const BULLET = /^\s*[-–*]\s*$/;
/**
 * If a sheet is unreadable, every element is checked on pages up to this size. Larger pages check those with a class.
 */
const MAX_CHECKED_ELEMENTS = 3000;

const generatingSelectors = new WeakMap<CSSRuleList, { rules: number; selectors: string[] }>();

/**
 * The elements that may have generated text, found from the style rules. Checking all would double the time of a read.
 */
export function generatingElements(tree: Document | ShadowRoot): Element[] {
  const fallback = document.getElementsByTagName('*')[MAX_CHECKED_ELEMENTS] ? '[class]' : '*';
  const selectors = [...tree.styleSheets, ...tree.adoptedStyleSheets].flatMap((sheet) => selectorsIn(sheet, fallback));
  return [...new Set(selectors)].flatMap((selector) => {
    try {
      return [...tree.querySelectorAll(selector)];
    } catch {
      return [];
    }
  });
}

export function generatedWords(element: Element, side: string): string {
  const style = getComputedStyle(element, side);
  if (!style.content.includes('"') || style.content.startsWith('url')) return '';
  // What follows a slash is alternative text for screen readers.
  const strings = Array.from(style.content.matchAll(STRING), ([, text]) => text ?? '\0');
  const words = (strings.join('').split('\0')[0] ?? '').replace(/\\a ?/g, ' ').replace(/\\(["\\])/g, '$1');
  const { display, visibility, opacity, position } = style;
  const isPlaceholder = (element as HTMLElement).isContentEditable && printable(element.textContent).trim() === '';
  if (display === 'none' || visibility !== 'visible' || opacity === '0' || isPlaceholder) return '';
  if (!MEANINGFUL.test(words) || (element.localName === 'li' && BULLET.test(words) && words.length > 1)) return '';
  return printable(display === 'inline' && position === 'static' ? words : ` ${words} `);
}

function selectorsIn(sheet: CSSStyleSheet, fallback: string): string[] {
  // A plain loop, with the commonest kind of rule first: an app's sheets may have ten thousand.
  const search = (rules: CSSRuleList, found: string[] = []): string[] => {
    for (let index = 0, { length } = rules; index < length; index++) {
      const rule = rules[index];
      if (rule instanceof CSSStyleRule) {
        const selector = rule.selectorText;
        if (selector.includes('::') && MEANINGFUL.test(rule.style.content.replace(/^(none|normal)$/, '')))
          found.push(selector.replace(PSEUDO, ''));
      } else if (rule instanceof CSSGroupingRule) search(rule.cssRules, found);
      else if (rule instanceof CSSImportRule && rule.styleSheet) found.push(...selectorsIn(rule.styleSheet, fallback));
    }
    return found;
  };
  const rules = rulesOf(sheet) ?? foreignRulesOf(sheet.href ?? '');
  if (!rules) return [fallback];
  if (generatingSelectors.get(rules)?.rules !== rules.length)
    generatingSelectors.set(rules, { rules: rules.length, selectors: search(rules) });
  return generatingSelectors.get(rules)?.selectors ?? [];
}
