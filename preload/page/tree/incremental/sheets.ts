/** The document's style sheets at one moment. */
import { ask } from '#preload/page/dom/channel.ts';
import { digestOf, rulesOf, type Digest, type Shifting } from './style-rules.ts';

/** The browser's own sheet draws it differently, as it does an open dialog. */
const ON_TOP: Shifting = { css: '[popover]:popover-open', classes: [], isConditional: false };

const digests = new WeakMap<CSSStyleSheet, { text: string; digest: Digest }>();

function allSheets(): CSSStyleSheet[] {
  return [...document.styleSheets, ...document.adoptedStyleSheets];
}

/** Counts no further than it has to. A sheet that cannot be read may have any number. */
export function hasFewerRules(most: number): boolean {
  const lists = allSheets().map(rulesOf);
  let count = 0;
  for (const rules of lists) {
    if (!rules || (count += rules.length) >= most) return false;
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
  /** Whatever, by changing, may restyle any element. */
  readonly #facts: unknown[];

  constructor() {
    const sheets = allSheets();
    // An edit of a rule gives no sign, so the text of each sheet that a script has had in hand is compared.
    const handled = ask('handled-sheets');
    this.#digests = sheets.map((sheet, index) => {
      const text = handled?.[index] === '0' ? '' : textOf(sheet);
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

  get shifting(): Shifting[] {
    return [ON_TOP, ...this.#digests.flatMap((digest) => digest.shifting)];
  }

  get mentions(): Set<string> {
    return new Set(this.#digests.flatMap((digest) => [...digest.mentions]));
  }

  equals(other: Sheets): boolean {
    return this.#facts.length === other.#facts.length && this.#facts.every((fact, at) => fact === other.#facts[at]);
  }
}
