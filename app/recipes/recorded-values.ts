/** The values in a recording that the person may say vary. */
import type { ValueView } from '../contract/recording.ts';
import { PARAMETER_NAME } from '../contract/recipes.ts';
import { parameterKey } from '../contract/session-key.ts';
import type { Meant } from './recorded-steps.ts';

const MOST_OF_A_ROW = 4;
const LONGEST_NAMING_CHARS = 80;

export interface RecordedValue extends ValueView {
  step: Meant;
  /** The argument that holds it, if it was entered. Otherwise it says which thing is meant. */
  place?: { argument: 'text' | 'values' | 'paths' | 'checked'; index: number };
}

/** By a value's key, the name that the person has given it. */
export type Picks = ReadonlyMap<string, string>;

type Found = Pick<RecordedValue, 'text' | 'place'> & { label: string };

function entered({ call: { input }, subject }: Meant): Found[] {
  const label = subject?.name ?? '';
  if (typeof input.checked === 'boolean')
    return [{ text: input.checked ? 'yes' : 'no', label, place: { argument: 'checked', index: 0 } }];
  if (subject?.lasting.secret && 'text' in input) return [{ label, place: { argument: 'text', index: 0 } }];
  return (['text', 'values', 'paths'] as const).flatMap((argument) =>
    [input[argument] ?? []]
      .flat()
      .map((text, index) => ({
        text: text as string,
        label: argument === 'paths' ? 'file' : label,
        place: { argument, index },
      }))
      .filter(({ text }) => text.trim() !== ''),
  );
}

function inAddress(address: string): Found[] {
  const { pathname, searchParams, hash } = new URL(address);
  const segments = `${pathname}/${hash.slice(1)}`.split('/');
  return [
    ...segments.flatMap((text, at) => (/^[\w.-]*\d[\w.-]*$/.test(text) ? { text, label: segments[at - 1] ?? '' } : [])),
    ...[...searchParams].map(([label, text]) => ({ text, label })),
  ];
}

/** The words of what was clicked, and of its row. */
function naming({ call: { input }, subject, deed }: Meant): Found[] {
  if (typeof input.url === 'string') return inAddress(input.url);
  if (!subject || subject.role === 'table') return [];
  const { target, anchors, rivals } = subject.lasting;
  const isData = deed?.did === 'click' && !subject.isField && !subject.isDropdown && subject.role !== 'button';
  const own = isData && target && !('checked' in input) ? [subject.name] : [];
  const numbers = own
    .flatMap((name) => name.match(/[\p{L}\p{N}][\p{L}\p{N}-]*/gu) ?? [])
    .filter((word) => /\d/.test(word));
  const isInRow = (step: string): boolean => /\[(column|cell)=/.test(step);
  const row = anchors
    .filter((each) => each.step.startsWith('row=') && !each.isEntered)
    .filter((each) => each.rivals.length < rivals.length || !target || isInRow(each.step))
    .sort((one, other) => one.height - other.height);
  return [
    ...[...own, ...numbers].map((text) => ({ text, label: '' })),
    ...row
      .filter(({ height }) => height <= (row[0]?.height ?? 0) + 1)
      .slice(0, MOST_OF_A_ROW)
      .map(({ text, step }) => ({ text, label: /\[column="([^"]*)"/.exec(step)?.[1] ?? '' })),
  ];
}

function nameFrom(label: string, usual: string): string {
  const words =
    label
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = words.slice(0, 3).join(' ');
  return PARAMETER_NAME.test(`${name} 10`) ? name : usual;
}

/** A value that was entered is offered there, and not again where it is clicked. */
export function valuesIn(steps: Meant[], picks: Picks): RecordedValue[] {
  const folded = (text = ''): string => text.trim().toLowerCase();
  const real = steps.filter(({ gap }) => !gap);
  const offered = new Set(real.flatMap(entered).map(({ text }) => folded(text)));
  const taken = new Set(picks.values().map(parameterKey));
  const isNew = ({ text = '' }: Found): boolean =>
    text.length <= LONGEST_NAMING_CHARS &&
    folded(text) !== '' &&
    !offered.has(folded(text)) &&
    !!offered.add(folded(text));
  return real.flatMap((step) =>
    [...entered(step), ...naming(step).filter(isNew)].map(({ text, label, place }) => {
      const key = place ? `${step.id} ${place.index}` : `"${folded(text)}"`;
      const stem = nameFrom(label, text === undefined ? 'secret' : place ? 'value' : 'item');
      let name = picks.get(key) ?? stem;
      for (let number = 2; !picks.has(key) && taken.has(parameterKey(name)); number++) name = `${stem} ${number}`;
      const varies = picks.has(key) || text === undefined;
      if (varies) taken.add(parameterKey(name));
      return { key, text, name, varies, step, place };
    }),
  );
}
