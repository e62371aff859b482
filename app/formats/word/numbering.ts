/** Computes the numbers of clauses and list items. A document stores only the numbering rules, not the numbers. */
import { attribute, child, children, isOn, byAttribute, type XmlElement } from '../xml.ts';
import type { Styles } from './styles.ts';

const LEVELS = 9;
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});

function roman(number: number): string {
  const [letters, value] = ROMAN.find(([, each]) => each <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

/** After z come aa, bb and so on. Formats in other scripts fall back to digits. */
function formatNumber(number: number, format = ''): string {
  if (format === 'none') return '';
  if (format === 'decimalZero') return String(number).padStart(2, '0');
  const [, letterCase, kind] = /^(lower|upper)(Letter|Roman)$/.exec(format) ?? [];
  if (!kind || !(number >= 1 && number < 4000)) return String(number);
  const text =
    kind === 'Roman' ? roman(number) : String.fromCharCode(97 + ((number - 1) % 26)).repeat(Math.ceil(number / 26));
  return letterCase === 'upper' ? text.toUpperCase() : text;
}

interface List {
  levels: (XmlElement | undefined)[];
  /** The current number at each level. Lists with the same definition share it, and so continue each other. */
  counts: (number | undefined)[];
  /** The number at which this list restarts each level. Cleared once it has been used. */
  restarts: (string | undefined)[];
}

export class Numbering {
  readonly #styles: Styles;
  readonly #lists = new Map<string | undefined, List>();

  constructor(root: XmlElement | undefined, styles: Styles) {
    this.#styles = styles;
    const definitions = byAttribute(children(root, 'abstractNum'), 'abstractNumId');
    const lists = byAttribute(children(root, 'num'), 'numId');
    const definitionOf = (list?: XmlElement): XmlElement | undefined =>
      definitions.get(attribute(child(list, 'abstractNumId')));
    const counts = new Map<XmlElement | undefined, List['counts']>();
    for (const [id, list] of lists) {
      const linked = styles.property(attribute(child(definitionOf(list), 'numStyleLink')), 'pPr', 'numPr', 'numId');
      const definition = definitionOf(lists.get(attribute(linked)) ?? list);
      const [levels, overrides] = [
        byAttribute(children(definition, 'lvl'), 'ilvl'),
        byAttribute(children(list, 'lvlOverride'), 'ilvl'),
      ];
      const depths = Array.from({ length: LEVELS }, (_, depth) => String(depth));
      if (!counts.has(definition)) counts.set(definition, []);
      this.#lists.set(id, {
        levels: depths.map((depth) => child(overrides.get(depth), 'lvl') ?? levels.get(depth)),
        restarts: depths.map((depth) => attribute(child(overrides.get(depth), 'startOverride'))),
        counts: counts.get(definition) ?? [],
      });
    }
  }

  /** Advances the count for a paragraph with these properties, and returns its label, such as `2.1` or `(a)`. */
  next(properties: XmlElement | undefined): { label: string; depth: number } | undefined {
    const style = attribute(child(properties, 'pStyle'));
    const setting = (name: string): string | undefined =>
      attribute(child(properties, 'numPr', name) ?? this.#styles.property(style, 'pPr', 'numPr', name));
    const list = this.#lists.get(setting('numId'));
    if (!list) return undefined;
    const { levels, counts, restarts } = list;
    const value = (depth: number, name: string): string | undefined => attribute(child(levels[depth], name));
    const ofStyle = style ? levels.findIndex((_, depth) => value(depth, 'pStyle') === style) : 0;
    const depth = Number(setting('ilvl') ?? Math.max(0, ofStyle));
    if (!levels[depth]) return undefined;

    const start = (at: number): number => Number(restarts[at] ?? value(at, 'start') ?? 0);
    for (let at = 0; at <= depth; at++) {
      const count = counts[at];
      if (count === undefined || (at === depth && restarts[at] !== undefined)) counts[at] = start(at);
      else if (at === depth) counts[at] = count + 1;
      if (count === undefined || at === depth) restarts[at] = undefined;
    }
    for (let at = depth + 1; at < LEVELS; at++)
      if (depth < Number(value(at, 'lvlRestart') ?? at)) counts[at] = undefined;

    if (value(depth, 'numFmt') === 'bullet') return { label: '-', depth };
    const inDigits = isOn(child(levels[depth], 'isLgl'));
    const label = (value(depth, 'lvlText') ?? '').replace(/%([1-9])/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      const format = value(at, 'numFmt');
      return formatNumber(counts[at] ?? start(at), inDigits && format !== 'decimalZero' ? 'decimal' : format);
    });
    return { label: label.trim(), depth };
  }
}
