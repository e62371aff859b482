/** Text that is in a style sheet, not in the markup. */
import { printable } from '../dom/words.ts';
import { foreignRulesOf, rulesOf } from './incremental/style-rules.ts';

const PSEUDO = /::?(before|after)\b/g;
const STRING = /"((?:\\.|[^"\\])*)"|\//g;
/** Words, signs and marks. Icon fonts, bullets, separators and quotation marks are generated too, but say nothing. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%+\-−–±<≤≥≈~*†‡!?#@()°✓✔✗✘✕×☑☐☒★☆⚠↑↓▲▼\p{Emoji_Presentation}]/u;
const BULLET = /^\s*[-–*]\s*$/;
/** Under a sheet that cannot be read, a page up to this size has every element asked. */
const MOST_ASKED = 3000;

const generatingSelectors = new WeakMap<CSSRuleList, { rules: number; selectors: string[] }>();

/** Those that a style sheet may put words before or after. Asking every element would double the time of a read. */
export function generatingElements(tree: Document | ShadowRoot): Element[] {
  const unknown = document.getElementsByTagName('*')[MOST_ASKED] ? '[class]' : '*';
  const selectors = [...tree.styleSheets, ...tree.adoptedStyleSheets].flatMap((sheet) => selectorsIn(sheet, unknown));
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
  // After a slash comes the text for screen readers.
  const strings = Array.from(style.content.matchAll(STRING), ([, text]) => text ?? '\0');
  const words = (strings.join('').split('\0')[0] ?? '').replace(/\\a ?/g, ' ').replace(/\\(["\\])/g, '$1');
  const { display, visibility, opacity, position } = style;
  const isPlaceholder = (element as HTMLElement).isContentEditable && printable(element.textContent).trim() === '';
  if (display === 'none' || visibility !== 'visible' || opacity === '0' || isPlaceholder) return '';
  if (!MEANINGFUL.test(words) || (element.localName === 'li' && BULLET.test(words) && words.length > 1)) return '';
  return printable(display === 'inline' && position === 'static' ? words : ` ${words} `);
}

function selectorsIn(sheet: CSSStyleSheet, unknown: string): string[] {
  const search = (rules: CSSRuleList): string[] =>
    [...rules].flatMap((rule) => {
      if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet, unknown) : [];
      if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? search(rule.cssRules) : [];
      const generates =
        rule.selectorText.includes('::') && MEANINGFUL.test(rule.style.content.replace(/^(none|normal)$/, ''));
      return generates ? rule.selectorText.replace(PSEUDO, '') : [];
    });
  const rules = rulesOf(sheet) ?? foreignRulesOf(sheet.href ?? '');
  if (!rules) return [unknown];
  if (generatingSelectors.get(rules)?.rules !== rules.length)
    generatingSelectors.set(rules, { rules: rules.length, selectors: search(rules) });
  return generatingSelectors.get(rules)?.selectors ?? [];
}
