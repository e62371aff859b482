/**
 * Generalizes steps from what was done to what was meant: a click becomes a checkbox state, and a file's name becomes a
 * reference to the step that downloads it.
 */
import { basename } from 'node:path';
import { format } from 'date-fns/format';
import type { Step } from '#app/contract/recipes.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import type { PastCall } from '#app/steps/call-history.ts';
import { parametersIn, parseCheckbox, type Values } from '../placeholders.ts';
import { stepInWords } from '../step-wording.ts';

const MIN_RESULT_CHARS = 3;
const DATE_FORMATS = ['yyyy-MM-dd', 'dd.MM.yyyy', 'dd/MM/yyyy', 'MM/dd/yyyy'];

/** A past call, and the recipe step being built from it. */
export interface DraftStep {
  call: PastCall;
  step: Step;
  /** For a step that the caller wrote, the matching call in the history. */
  original?: PastCall;
}

/** Whether only reads follow the step at `index`. */
export function isLastAction(draftSteps: DraftStep[], index: number): boolean {
  return draftSteps.slice(index + 1).every(({ call }) => call.kind === 'looks');
}

/** Whether the step's text is a search term: no change is sent before the next page or read. */
export function entersSearch(draftSteps: DraftStep[], index: number): boolean {
  const next = draftSteps.slice(index).find(({ call }) => call.kind !== 'prepares');
  if (!next) return false;
  const { sends, searches, page } = next.step.expect ?? {};
  if (searches || next.call.kind === 'looks') return true;
  return !sends && (page !== undefined || !isLastAction(draftSteps, draftSteps.indexOf(next)));
}

/** Throws if a value occurs in several fields, or equals another parameter's, so that its place is ambiguous. */
export function requireOnePlace(draftSteps: DraftStep[], values: Values): void {
  for (const [name, value] of values) {
    const sameValued = [...values].find(([other, otherValue]) => other !== name && otherValue === value)?.[0];
    const isSmallNumber = /^\d{1,3}([.,]\d+)?$/.test(value.trim());
    const holds = ({ step }: DraftStep, index: number): boolean => {
      const { text, values: chosen, url } = step.arguments;
      if (isSmallNumber) return parametersIn({ text, chosen, url }).includes(name);
      return [text, chosen].flat().includes(`{{${name}}}`) && !entersSearch(draftSteps, index);
    };
    const places = new Map(
      draftSteps.filter(holds).map(({ step }) => [step.arguments.selector ?? step.arguments.url, step]),
    );
    const own = [...places.values()].filter(
      ({ arguments: { selector } }) => !/confirm|repeat|again|retype/i.test(String(selector)),
    );
    const addresses = own.filter(({ arguments: { url } }) => url).length;
    if (!sameValued && own.length - Math.max(0, addresses - 1) < 2) continue;
    const fault = sameValued
      ? `is also that of ${quote(sameValued)}`
      : `was used in ${own.length} places: ${quote(own.map(stepInWords).join('; '), 400)}`;
    throw new Failure(
      'invalid_arguments',
      `The value of ${quote(name)} ${fault}. Which field is meant? Give steps with {{${name}}} written just where it belongs, or do the job with a different value for each.`,
    );
  }
}

/** Turns each click on a checkbox into the resulting state, and binds yes/no parameters to those states. */
export async function linkCheckboxes(draftSteps: DraftStep[], checkboxes: Values): Promise<void> {
  for (const { call, step, original } of draftSteps) {
    const { selector, button = 'left', count = 1, modifiers, checked } = call.input;
    const wasChecked = (await (original ?? call).targets.get(String(selector)))?.checked;
    const isPlainClick = call.tool === 'web_click' && button === 'left' && count === 1 && !modifiers;
    if (isPlainClick && checked === undefined && wasChecked !== undefined) step.arguments.checked = !wasChecked;
  }
  const boxes = draftSteps.map(({ step }) => step.arguments);
  for (const [name, value] of checkboxes) {
    const fitting = boxes.filter(({ checked }) => checked === parseCheckbox(value));
    const named = fitting.filter(({ selector }) =>
      parameterKey(String(selector).replace(/^.*name="/, '')).includes(parameterKey(name)),
    );
    const [box, rival] = named.length > 0 ? named : fitting;
    if (box && rival)
      throw new Failure(
        'invalid_arguments',
        `${quote(name)} fits ${fitting.length} boxes. Which is meant? Name the parameter as that box's label, or give steps with checked:"{{${name}}}".`,
      );
    if (box) box.checked = `{{${name}}}`;
  }
}

/** Replaces a file name or text that came from an earlier step with a placeholder for that step's result. */
export function linkResults(draftSteps: DraftStep[], history: PastCall[]): void {
  const nameOf = ({ step }: DraftStep): string =>
    (step.as ??= `step${draftSteps.findIndex((each) => each.step === step) + 1}`);
  for (const [index, { step, call }] of draftSteps.entries()) {
    const earlier = draftSteps.slice(0, index).reverse();
    const download = (written: string, used: string): string => {
      const isThatDownload = ({ result }: PastCall): boolean => result?.download?.name === basename(used);
      const source = earlier.find((each) => isThatDownload(each.call));
      if (source) return `{{${nameOf(source)}.download}}`;
      if (written === used && history.some((each) => isThatDownload(each) && !each.replay))
        throw new Failure(
          'invalid_arguments',
          `Step ${index + 1} uses ${quote(basename(used))}, which was downloaded before the job's first web_navigate, so every run would use that old file. If the download is part of the job, save it with a higher navigations. If not, make the name a parameter.`,
        );
      return written;
    };
    const input = step.arguments;
    if (Array.isArray(input.paths))
      input.paths = input.paths.map((path: string, at) => download(path, (call.input.paths as string[])[at] ?? ''));
    if (typeof input.file === 'string') input.file = download(input.file, String(call.input.file));

    for (const source of call.kind === 'looks' ? [] : earlier) {
      const { row, copied } = source.call.result ?? {};
      for (const [field, value] of Object.entries({ ...row, copied })) {
        const isPassedOn =
          value !== undefined && value.length >= MIN_RESULT_CHARS && input.text === value && !/[{}:]/.test(field);
        if (isPassedOn) input.text = `{{${nameOf(source)}.${field}}}`;
      }
    }
  }
}

/** The format in which the text holds today's date, if it does. */
export function formatOfToday(text: string): string | undefined {
  return DATE_FORMATS.find((each) => text.includes(format(new Date(), each)));
}

/** Today's date could mean that fixed day or each run's day. It stays fixed, and a note says how to change that. */
export function notesOnDates(steps: Step[]): string[] {
  return steps.flatMap(({ arguments: input }, index) => {
    const used = formatOfToday(JSON.stringify(input));
    return used
      ? `Step ${index + 1} keeps today's date as it is. For the day of each run, give steps with {{today:${used}}} there.`
      : [];
  });
}
