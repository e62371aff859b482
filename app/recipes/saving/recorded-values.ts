/** Finds the values in a recording that the person can turn into parameters. */
import type { ValueView } from '#app/contract/recording.ts';
import { PARAMETER_NAME } from '#app/contract/recipes.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import type { MergedStep } from './recorded-steps.ts';
import { formatOfToday } from './generalize.ts';

/** A shorter value could occur inside a longer text by chance. */
export const MIN_SUBSTRING_CHARS = 3;
const MAX_OFFERS = 4;
const MAX_IDENTIFYING_CHARS = 80;

export interface RecordedValue extends ValueView {
  step: MergedStep;
  /** Where the value was entered. Absent if it identifies a page or an element instead. */
  place?: { argument: 'text' | 'values' | 'paths' | 'checked'; index: number };
}

/** The parameter names that the person chose, by the value's key. */
export type ChosenNames = ReadonlyMap<string, string>;

type Found = Pick<RecordedValue, 'text' | 'place' | 'column' | 'isToday'> & { label: string };

function enteredValues({ call: { input }, subject }: MergedStep): Found[] {
  const label = subject?.name ?? '';
  if (typeof input.checked === 'boolean')
    return [{ text: input.checked ? 'yes' : 'no', label, place: { argument: 'checked', index: 0 } }];
  if (subject?.stableSelector.secret && 'text' in input) return [{ label, place: { argument: 'text', index: 0 } }];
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

/** Words such as 1038 and INV-12. */
function numbersIn(text: string): string[] {
  return text.match(/(?<![^\s#("“])[\p{L}-]*\d[\p{L}\p{N}-]*(?=[.,:;!?)"”]*(\s|$))/gu) ?? [];
}

function embeddedValues({ call: { input } }: MergedStep): Found[] {
  const text = [input.text, input.url].find((each) => typeof each === 'string') ?? '';
  const numbers = 'url' in input ? [] : numbersIn(text).filter(({ length }) => length >= MIN_SUBSTRING_CHARS);
  return [
    ...(formatOfToday(text) ? [{ text: 'Use the day of each run', label: 'today', isToday: true }] : []),
    ...numbers.slice(0, MAX_OFFERS).map((number) => ({ text: number, label: 'number' })),
  ];
}

/** Values that identify the step's target: parts of the address, the clicked text, and the text of its row. */
function identifyingValues({ call: { input }, subject, userInput }: MergedStep): Found[] {
  if (typeof input.url === 'string') return inAddress(input.url);
  if (!subject || subject.role === 'table') return [];
  const { target, anchors, rivals } = subject.stableSelector;
  const isClick = userInput?.did === 'click';
  // A name that every row has, such as Edit, identifies no record.
  const isData = isClick && !subject.isField && !subject.isDropdown && subject.role !== 'button' && rivals.length <= 1;
  const own = isData && target && !('checked' in input) ? [subject.name, ...numbersIn(subject.name)] : [];
  const isInRow = (step: string): boolean => step.includes('[column=') || (isClick && step.includes('[cell='));
  const row = anchors
    .filter((each) => each.step.startsWith('row=') && !each.isEntered)
    .filter((each) => each.rivals.length < rivals.length || !target || isInRow(each.step))
    .sort((one, other) => one.height - other.height);
  return [
    ...own.map((text) => ({ text, label: '' })),
    ...row
      .filter(({ height }) => height <= (row[0]?.height ?? 0) + 1)
      .slice(0, MAX_OFFERS)
      .map(({ text, step }) => {
        const column = /\[column="([^"]*)"/.exec(step)?.[1];
        return { text, label: column ?? '', column };
      }),
  ];
}

function nameFrom(label: string, fallback: string): string {
  const words =
    label
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const name = words.slice(0, 3).join(' ');
  return PARAMETER_NAME.test(`${name} 10`) ? name : fallback;
}

/** A value that was entered is offered at that step only, not again where it is clicked. */
export function valuesIn(steps: MergedStep[], chosenNames: ChosenNames): RecordedValue[] {
  const folded = (text = ''): string => text.trim().toLowerCase();
  const real = steps.filter(({ unsupported }) => !unsupported);
  const offered = new Set(real.flatMap(enteredValues).map(({ text }) => folded(text)));
  const taken = new Set(chosenNames.values().map(parameterKey));
  const isNew = ({ text = '' }: Found): boolean =>
    text.length <= MAX_IDENTIFYING_CHARS &&
    folded(text) !== '' &&
    !offered.has(folded(text)) &&
    !!offered.add(folded(text));
  return real.flatMap((step) =>
    [...enteredValues(step), ...[...embeddedValues(step), ...identifyingValues(step)].filter(isNew)].map(
      ({ text, label, place, ...more }) => {
        const key = place ? `${step.id} ${place.index}` : `"${folded(text)}"`;
        const stem = nameFrom(label, text === undefined ? 'secret' : place ? 'value' : 'item');
        let name = chosenNames.get(key) ?? stem;
        for (let number = 2; !chosenNames.has(key) && taken.has(parameterKey(name)); number++)
          name = `${stem} ${number}`;
        const varies = chosenNames.has(key) || text === undefined;
        if (varies) taken.add(parameterKey(name));
        return { key, text, name, varies, step, place, ...more };
      },
    ),
  );
}
