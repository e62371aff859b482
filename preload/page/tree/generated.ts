/** Text that is in a style sheet, not in the markup. */
import { printable } from '../dom/words.ts';

const PSEUDO = /::?(before|after)\b/g;
/** Icons, bullets and quotation marks are generated too, but say nothing. */
const MEANINGFUL = /[\p{L}\p{N}\p{Sc}%]/u;

const generatingSelectors = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();

/** Those that a style sheet may put words before or after. Asking every element would double the time of a read. */
export function generatingElements(): Set<Element> {
  const elements = [...document.styleSheets].flatMap(selectorsIn).flatMap((selector) => {
    try {
      return [...document.querySelectorAll(selector)];
    } catch {
      return [];
    }
  });
  return new Set(elements);
}

export function generatedWords(element: Element, side: string): string {
  const { content, display, visibility, opacity, position } = getComputedStyle(element, side);
  const words = /^"(.*)"$/.exec(content)?.[1]?.replace(/\\(["\\])/g, '$1') ?? '';
  const shown = display !== 'none' && visibility === 'visible' && opacity !== '0';
  if (!shown || !MEANINGFUL.test(words)) return '';
  return printable(display === 'inline' && position === 'static' ? words : ` ${words} `);
}

function selectorsIn(sheet: CSSStyleSheet): string[] {
  const search = (rules: CSSRuleList): string[] =>
    [...rules].flatMap((rule) => {
      if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsIn(rule.styleSheet) : [];
      if (!(rule instanceof CSSStyleRule)) return rule instanceof CSSGroupingRule ? search(rule.cssRules) : [];
      const generates =
        rule.selectorText.includes('::') && /"[^"]*[\p{L}\p{N}\p{Sc}%]|attr\(/u.test(rule.style.content);
      return generates ? rule.selectorText.replace(PSEUDO, '') : [];
    });
  try {
    const { cssRules } = sheet;
    if (generatingSelectors.get(sheet)?.rules !== cssRules.length)
      generatingSelectors.set(sheet, { rules: cssRules.length, selectors: search(cssRules) });
  } catch {
    // Another origin's sheet cannot be read.
  }
  return generatingSelectors.get(sheet)?.selectors ?? [];
}
