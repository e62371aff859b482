/** Handles the panel's commands for previewing a list, running it, and inspecting or resuming a run. */
import type { Handlers } from '#app/contract/commands.ts';
import type { listCommands, RunDetail, RunRow } from '#app/contract/lists.ts';
import type { RecipeRef } from '#app/contract/recipes.ts';
import { isSameRecipe } from '#app/contract/session-key.ts';
import { forPerson, reasonForPerson } from '#app/contract/run-status-text.ts';
import type { RunWatcher } from '#app/interfaces/browser.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { SessionsOverview } from '#app/interfaces/services.ts';
import { clip, count } from '#app/base/text.ts';
import { alertAbout, hasSignedInSince, type Alerts } from '../alerts.ts';
import type { Recipes } from '../recipes.ts';
import { publicTable } from './list-input.ts';
import { personAsCaller, watcherOf, type PersonRuns } from './person-runs.ts';
import { RunHistory, viewOf } from '../running/run-history.ts';
import type { ItemState, RunRecord } from '../running/run-record.ts';
import { reportOf } from '../running/run-wording.ts';
import { knownStatuses } from './item-table.ts';
import { previewOf, tableOf } from './list-preview.ts';

const MAX_READ_CHARS = 300;

interface ListParts {
  recipes: Recipes;
  runs: PersonRuns;
  alerts: Alerts;
  sessions: SessionsOverview;
  /** A schedule's pending run must be resumed by the schedule, which also writes its files. */
  schedules: { isPending(ref: RecipeRef, run: string | undefined): boolean; runNow(ref: RecipeRef): void };
}

export function listHandlers({ recipes, runs, alerts, sessions, schedules }: ListParts): Handlers<typeof listCommands> {
  /** Resolves with the run's id once it begins. The result goes to its record, and a failure raises an alert. */
  function start(
    ref: RecipeRef,
    input: object,
    watcherOptions: Partial<RunWatcher>,
    asksAlways = false,
  ): Promise<string> {
    const { session, name, grant } = ref;
    const { promise, resolve, reject } = Promise.withResolvers<string>();
    let id: string | undefined;
    // The person could see the alerts of their earlier runs when they started this one.
    alerts.remove((old) => isSameRecipe(old, ref) && !old.scheduled);
    const watcher = watcherOf((run) => resolve((id = run)), watcherOptions);
    runs
      .runToEnd(personAsCaller('You', asksAlways), { session, name, ...input }, { watcher, recipesOf: grant })
      .then((answer) => {
        if (id === undefined) throw new Failure(answer.error ?? 'internal_error', reasonForPerson(answer));
        const record = recipes.recordOf(ref, id);
        alerts.remove(({ run }) => run === id);
        if (!answer.ok && answer.error !== 'cancelled' && !record.header.dry)
          alerts.raise(alertAbout(ref, answer, record, recipes.tryRead(ref)));
      })
      .catch(reject);
    return promise;
  }

  async function resume(ref: RecipeRef, run: string): Promise<string> {
    if (schedules.isPending(ref, run)) {
      schedules.runNow(ref);
      return run;
    }
    const history = new RunHistory(recipes.fileOf(ref));
    const record = history.require(run);
    const { header, states, outcome } = record;
    // After a refusal, ask again, even in a session that normally does not ask.
    const asksAlways = outcome === 'not_permitted';
    if (header.grant === undefined || !history.canResume(record))
      return start(ref, { keep_going: true }, { continues: run }, asksAlways);
    // Start a new record: a cloud app can read its own, and must not get what the person's tabs read.
    const known = states.flatMap(({ status, says }, index) =>
      isSettled(status) ? [[index + 1, { status, says }]] : [],
    );
    return start(
      ref,
      { each: header.items, keep_going: true },
      { known: Object.fromEntries(known) as RunWatcher['known'] },
      asksAlways,
    );
  }

  // Resumes the runs that were waiting for a sign-in.
  sessions.on('change', () => {
    for (const { id, at, sign_in, scheduled, run, session, name, grant } of alerts.all) {
      const ref = { session, name, grant };
      if (!sign_in || !run || scheduled) continue;
      // A session accepts no calls while its sign-in window is open.
      if (sessions.handOvers().length > 0 || !hasSignedInSince(sessions.list(), session, at)) continue;
      alerts.remove((alert) => alert.id === id);
      resume(ref, run).catch((error: unknown) =>
        alerts.raise({ ...ref, run, text: `${name} could not go on`, detail: messageOf(error) }),
      );
    }
  });

  return {
    'lists.preview': (input) => previewOf(input, recipes.infoOf(input)),
    async 'lists.run'(input) {
      const recipe = recipes.infoOf(input);
      const table = await tableOf(input, recipe);
      const { arguments: shared, dry_run, keep_going } = input;
      const each = table.items.map(({ values }) => values);
      return start(
        input,
        { arguments: shared, each, dry_run, keep_going },
        { known: knownStatuses(table), table: publicTable(table, recipe) },
      );
    },
    'runs.get'({ run, ...ref }) {
      const file = recipes.fileOf(ref);
      const live = recipes.runner.live.find(({ id }) => id === run);
      if (live) return detailOf(recipes.recordOf(ref, run), live.item, false);
      const history = new RunHistory(file);
      const record = history.require(run);
      return detailOf(record, undefined, history.canResume(record));
    },
    'runs.goOn': ({ run, ...ref }) => resume(ref, run),
    'runs.stop': (ref) => recipes.runner.stop(recipes.fileOf(ref)),
    'alerts.dismiss': ({ id }) => alerts.remove((alert) => alert.id === id),
  };
}

function isSettled(status: ItemState['status']): boolean {
  return status === 'done' || status === 'in_doubt';
}

function readPreview({ rows, text }: ItemState): string | undefined {
  const [only, ...more] = rows ?? [];
  if (!rows) return text;
  if (!only || more.length > 0) return `Read ${count(rows.length, 'row')}`;
  return Object.entries(only)
    .map(([name, value]) => `${name}: ${value}`)
    .join(' · ');
}

/** The `currentItem` is recorded as in doubt in case Perch crashes, but is shown as not yet run. */
function detailOf(record: RunRecord, currentItem: number | undefined, canResume: boolean): RunDetail {
  const { header, states } = record;
  const rows = states.map((state, index): RunRow => {
    const item = index + 1;
    const values = Object.values(header.items[index] ?? {});
    if (item === currentItem && state.status === 'in_doubt') return { item, values, status: 'not_run', says: '' };
    const [{ status, says }, read] = [reportOf(state, item), readPreview(state)];
    return { item, values, status, says: forPerson(says), read: read && clip(read, MAX_READ_CHARS) };
  });
  return {
    ...viewOf(record, currentItem === undefined ? undefined : header.id),
    parameters: Object.keys(header.items[0] ?? {}),
    rows,
    rest: canResume ? states.filter(({ status }) => !isSettled(status)).length : 0,
  };
}
