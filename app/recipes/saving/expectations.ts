/** Derives each step's `expect`: the signs of success that followed it, and the record that its page showed. */
import type { Expectation } from '#app/contract/recipes.ts';
import { lineShowing } from '#app/steps/record-check.ts';
import { reportsSuccess } from '#app/steps/site-messages.ts';
import { expectationOf } from '#app/steps/expectation.ts';
import { wasSent, type Write } from '#app/writes/receipt.ts';
import { namesAChange } from '#app/writes/predict-change.ts';
import { parametersIn, type Values } from '../placeholders.ts';
import { insertPlaceholdersInText } from './insert-placeholders.ts';
import { entersSearch, isLastAction, type DraftStep } from './generalize.ts';

const SEARCH_CONTROL =
  /^\w+( \w+)*? "\W*(search|find|filter|look ?up|export|download|next|previous|suchen|rechercher|buscar)\b|searchbox/i;
const SEARCH_OPERATION = /[/=_.-](search|find|filter|lookup|export|download|autocomplete|suggest)(\.\w+)?( |$)/i;

function controlName({ receipt }: DraftStep['call']): string {
  return /"(.*)"/.exec(receipt?.did ?? '')?.[1] ?? '';
}

/** Puts `…` where the text has a parameter's value. */
function generalized(text: string, values: Values, kind: 'text' | 'address'): string {
  return insertPlaceholdersInText(text, values, kind).replace(/\{\{.*?\}\}/g, '…');
}

function generalizedOperation(operation: string, values: Values): string {
  return operation.replace(/(?<=:\/\/[^/]*\/).*/, (path) => generalized(`/${path}`, values, 'address').slice(1));
}

/** A new page's write that names a record, or is no POST, may well be the change that the step was meant to make. */
function isPartOfLoading({ isFromNewPage, carriesInput, method, operation }: Write, values: Values): boolean {
  const namesRecord = /:id|…/.test(generalizedOperation(operation, values));
  return isFromNewPage === true && !carriesInput && method === 'POST' && !namesRecord;
}

export async function expectationFor(draftSteps: DraftStep[], index: number, values: Values): Promise<Expectation> {
  const { call, step } = draftSteps[index] as DraftStep;
  const outcome = await call.outcome;
  const downloads = call.result?.download && { downloads: true };
  const midway = call.isMidway && { midway: true };
  if (call.replay || !outcome) return { ...call.replay?.savedExpect, ...downloads, ...midway, ...step.expect };

  const isLast = isLastAction(draftSteps, index);
  // An autosaving field, or a button with Undo, may send its request after the call has answered.
  const isAwaited = ({ carriesInput, sameSite, isRoutine }: Write): boolean =>
    carriesInput === true ||
    (call.kind === 'commits' &&
      sameSite &&
      !isRoutine &&
      outcome.writes.length === 0 &&
      namesAChange(controlName(call)));
  const late = isLast ? (call.receipt?.writes ?? []).filter((write) => wasSent(write) && isAwaited(write)) : [];
  const writes = [...new Set([...outcome.writes, ...late])];
  const onLoad = writes.filter((write) => isPartOfLoading(write, values));
  const own = writes.filter((write) => !onLoad.includes(write));
  // If the step looks like a change but sent nothing itself, the page that it opened may have made that change.
  const looksLikeChange =
    namesAChange(controlName(call)) ||
    outcome.messages.some(({ text }) => reportsSuccess(text)) ||
    index === draftSteps.length - 1;
  const all = expectationOf({ ...outcome, writes: own.length === 0 && looksLikeChange ? writes : own });
  // An autosave in mid-form may not come in time during a run, so it is allowed but not required.
  const expect = call.kind === 'prepares' && !isLast ? { operations: all.operations, despite: all.despite } : all;

  const { headings = [] } = (await call.before) ?? {};
  // Keep only the words of a message that are the same for every item.
  const says = all.says?.map((text) =>
    headings.reduce(
      (rest, heading) => (heading === rest ? rest : rest.replace(heading, '…')),
      generalized(text, values, 'text'),
    ),
  );
  const operations = expect.operations?.map((operation) => generalizedOperation(operation, values));
  const isSearch = SEARCH_CONTROL.test(call.receipt?.did ?? '') || SEARCH_OPERATION.test(operations?.[0] ?? '');
  const searches = operations !== undefined && isSearch && !says?.some(reportsSuccess);
  const kept = {
    ...expect,
    ...('says' in expect && { says }),
    operations,
    on_load: onLoad.length > 0 ? [...new Set(onLoad.map(({ operation }) => operation))] : undefined,
    searches: searches || undefined,
    ...downloads,
    ...step.expect,
  };
  return Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== undefined));
}

/**
 * Adds `expect.shows` ahead of each change: if the page showed the value that identified the record when the recipe was
 * saved, it must show each item's value in a run.
 */
export async function addRecordChecks(draftSteps: DraftStep[], values: Values): Promise<void> {
  const identifying = new Set<string>();
  let lastChecked = '';
  for (const [index, { call, step }] of draftSteps.entries()) {
    const { url, selector, text } = step.arguments;
    const facts = await call.before;
    const rest = draftSteps.slice(index);
    const nextPageAt = rest.findIndex((each) => each.call.kind === 'opens' || each.step.expect?.page);
    const isChange = ({ step: { expect } }: DraftStep): boolean => expect?.operations !== undefined && !expect.searches;
    const leadsToChange =
      rest.slice(0, nextPageAt < 0 ? undefined : nextPageAt + 1).some(isChange) ||
      (isLastAction(draftSteps, index) && call.kind === 'commits');
    const own = parametersIn({ selector });
    const lines = [...identifying].flatMap(
      (name) =>
        (facts && leadsToChange && !own.includes(name) && lineShowing(facts, name, values.get(name) ?? '')) || [],
    );
    if (lines.length > 0 && (lines.join() !== lastChecked || isChange(rest[0] as DraftStep)))
      step.expect = { shows: lines, ...step.expect };
    lastChecked = nextPageAt === 0 ? '' : lines.join();
    const finds = parametersIn({
      url,
      selector,
      text: entersSearch(draftSteps, index) && call.kind !== 'looks' ? text : undefined,
    });
    for (const name of finds) if (values.has(name)) identifying.add(name);
  }
}
