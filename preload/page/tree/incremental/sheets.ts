/** A snapshot of the document's style sheets, for detecting changes between reads. */
import { ask } from '#preload/page/dom/channel.ts';
import { digestOf, rulesOf, type Digest, type DynamicSelector } from './style-rules.ts';

/** The browser's default sheet restyles an open popover, although no attribute changes. */
const OPEN_POPOVER: DynamicSelector = { css: '[popover]:popover-open', classes: [], isConditional: false };

const digests = new WeakMap<CSSStyleSheet, { text: string; digest: Digest }>();

function allSheets(): CSSStyleSheet[] {
  return [...document.styleSheets, ...document.adoptedStyleSheets];
}

/** Whether the sheets have fewer rules than `limit`. Returns false if any sheet is unreadable. */
export function hasFewerRules(limit: number): boolean {
  const lists = allSheets().map(rulesOf);
  let count = 0;
  for (const rules of lists) {
    if (!rules || (count += rules.length) >= limit) return false;
    for (const rule of rules) {
      if (rule instanceof CSSImportRule) lists.push(rule.styleSheet ? rulesOf(rule.styleSheet) : undefined);
      else if (rule instanceof CSSGroupingRule && !(rule instanceof CSSStyleRule)) lists.push(rule.cssRules);
    }
  }
  return true;
}

function textOf(sheet: CSSStyleSheet | null): string {
  const rules = sheet && rulesOf(sheet);
  const text = (rule: CSSRule): string => rule.cssText + (rule instanceof CSSImportRule ? textOf(rule.styleSheet) : '');
  return `${sheet?.disabled} ${Array.from(rules ?? [], text).join('')}`;
}

export class Sheets {
  readonly #digests: Digest[];
  /** Values whose change may restyle any element. */
  readonly #facts: unknown[];

  constructor() {
    const sheets = allSheets();
    // CSSOM edits cannot be observed, so the text of each sheet that a script has accessed is compared.
    const accessed = ask('handled-sheets');
    this.#digests = sheets.map((sheet, index) => {
      const text = accessed?.[index] === '0' ? '' : textOf(sheet);
      const known = digests.get(sheet);
      const digest = known?.text === text && !known.digest.isWaiting ? known.digest : digestOf(sheet);
      digests.set(sheet, { text, digest });
      return digest;
    });
    const media = [
      ...sheets.map((sheet) => sheet.media.mediaText),
      ...this.#digests.flatMap((each) => [...each.media]),
    ];
    this.#facts = [
      innerWidth,
      innerHeight,
      document.designMode,
      document.fullscreenElement,
      ...this.#digests,
      ...sheets.map((sheet) => sheet.disabled),
      ...['(prefers-color-scheme: dark)', ...media].map((query) => query === '' || matchMedia(query).matches),
    ];
  }

  get isPartial(): boolean {
    return this.#digests.some((digest) => digest.isPartial);
  }

  get dynamicSelectors(): DynamicSelector[] {
    return [OPEN_POPOVER, ...this.#digests.flatMap((digest) => digest.dynamicSelectors)];
  }

  get mentions(): Set<string> {
    return new Set(this.#digests.flatMap((digest) => [...digest.mentions]));
  }

  equals(other: Sheets): boolean {
    return this.#facts.length === other.#facts.length && this.#facts.every((fact, at) => fact === other.#facts[at]);
  }
}
