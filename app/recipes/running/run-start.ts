/** Prepares a call's run: creates or resumes a record, and marks the items that were sent already. */
import type { RunWatcher } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import type { RunRequest } from '#app/interfaces/recipes.ts';
import { count } from '#app/base/text.ts';
import type { OtherRuns } from './other-runs.ts';
import type { RunHistory } from './run-history.ts';
import { NOT_RUN, type NewHeader, type RunRecord } from './run-record.ts';

/** Outcomes after which the caller got no answer, or was told to call again. */
const UNANSWERED = new Set(['running', 'cancelled', 'waiting_for_person']);

export interface RunStart {
  record: RunRecord;
  others: OtherRuns;
  /** The first item to look at. */
  from: number;
  calledAt: string;
  /** An in-doubt item that the caller explicitly asked to run again. */
  forced?: number;
}

/** `earlier` is the unfinished run of the same list, if any. `givesList` is false if the call only resumes one. */
export function startRun(
  history: RunHistory,
  list: NewHeader,
  earlier: RunRecord | undefined,
  { startAt, keepGoing }: RunRequest,
  givesList: boolean,
  { known = {}, continues, resendsBefore, sendsOnlyNew }: Partial<RunWatcher> = {},
): RunStart {
  const { length } = list.items;
  if (startAt !== undefined && startAt > Math.max(1, length))
    throw new Failure(
      'invalid_arguments',
      `start_at is ${startAt}, but there ${length === 1 ? 'is' : 'are'} only ${count(length, 'item')}.`,
    );
  // A retry of an unanswered call repeats its `start_at`, but that is no new request to resend the item.
  const isRepeat = earlier !== undefined && UNANSWERED.has(earlier.outcome) && earlier.call.from === startAt;
  const calledAt = new Date().toISOString();
  const resumes =
    earlier !== undefined &&
    (startAt !== undefined || continues !== undefined || earlier.outcome === 'waiting_for_person');
  const record = resumes ? earlier : history.create(list);
  const others = history.otherOpenRuns(record);
  const finished = sendsOnlyNew ? history.otherFinishedRuns(record) : undefined;
  const { states } = record;
  const from = startAt ?? 1;

  // Copy in the items that a report or another run has sent.
  for (let item = 1; item <= length; item++) {
    const reported = known[item];
    const sentState = reported
      ? { ...reported, sent: true, passed: true, earlier: 'report' }
      : (others.sentState(item, record.call.at, resendsBefore) ?? finished?.sentState(item, record.call.at));
    const own = states[item - 1] ?? NOT_RUN;
    if (sentState && own.status !== 'done' && !(own.status === 'in_doubt' && sentState.status === 'in_doubt'))
      record.set(item, sentState);
  }
  const isExplicit = startAt !== undefined && !isRepeat;
  // Starting at a finished item reruns the list from there, unless Perch itself suggested that start.
  const isSuggestedStart = resumes && from === record.next;
  const isRerun = isExplicit && givesList && !isSuggestedStart && states[from - 1]?.status === 'done' && !known[from];
  // Items that the caller jumps over are skipped, or stay in doubt without blocking the run.
  for (const [index, state] of states.entries()) {
    const item = index + 1;
    if (item >= from) {
      if (isRerun && state.status !== 'not_run' && !known[item]) record.set(item, NOT_RUN);
    } else if (state.status === 'in_doubt') {
      if (!state.passed && item >= record.next) record.set(item, { ...state, passed: true });
    } else if (item >= record.next && state.status !== 'done')
      record.set(item, { status: 'skipped', says: state.says });
  }
  const { status, at = '' } = states[from - 1] ?? NOT_RUN;
  const isKnownDoubt = status === 'in_doubt' && !(isSuggestedStart && at >= calledAt);
  record.add({ call: { from: startAt, keepGoing: keepGoing ?? record.call.keepGoing } });
  return { record, others, from, calledAt, ...(isExplicit && isKnownDoubt && { forced: from }) };
}
