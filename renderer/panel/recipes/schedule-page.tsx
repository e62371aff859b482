/** Creates or edits a schedule. It shows the recipe's steps, since saving the schedule approves them. */
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { cronOf, localTimezone, DEFAULT_CADENCE } from '#app/contract/cadence.ts';
import { LIMITS } from '#app/contract/limits.ts';
import type { RecipeView } from '#app/contract/recipes.ts';
import type { ScheduleTerms } from '#app/contract/schedules.ts';
import { isSameRecipe } from '#app/contract/session-key.ts';
import { Section } from '../parts/layout.tsx';
import { Problem } from '../parts/problem.tsx';
import { goTo, pathOf, errorMessage, run, showSuccess, send, state } from '../store.ts';
import { dayAndTime } from '../format.ts';
import { ListTable, SharedValue, usePreview } from './list-table.tsx';
import { drafts, dropTarget, FileButton, Page, Steps, Checkbox, type Draft } from './pages.tsx';
import { Choice, OutputPath, When, WhichRows } from './schedule-fields.tsx';

/** A new schedule starts from the file that the person has just run. */
function firstTerms(recipe: RecipeView): ScheduleTerms {
  const { session, name, parameters, path } = recipe;
  const { path: each, layout = {}, shared = {} } = drafts.get(path) ?? {};
  return {
    session,
    name,
    cron: cronOf(DEFAULT_CADENCE),
    timezone: localTimezone(),
    arguments: shared,
    each: parameters.length > 0 ? (each ?? '') : undefined,
    layout,
    max_rows: LIMITS.scheduledItems,
    keep_going: true,
    dry_run: false,
    sends: 'changed',
  };
}

export function SchedulePage({ recipe, others }: { recipe: RecipeView; others: RecipeView[] }): VNode {
  const existing = state.schedules.find((schedule) => isSameRecipe(schedule, recipe));
  const [terms, setTerms] = useState<ScheduleTerms>(existing ?? firstTerms(recipe));
  const [refusal, setRefusal] = useState('');
  const [opensAtLogin, setOpensAtLogin] = useState(state.schedules.length === 0);
  const change = (changed: Partial<ScheduleTerms>): void => {
    setRefusal('');
    setTerms((old) => ({ ...old, ...changed }));
  };
  const { each, each_from } = terms;
  const sources = others.filter(
    (other) => other.session === recipe.session && other !== recipe && other.readsRows && !other.grant,
  );
  const source = sources.find(({ name }) => name === each_from);
  const file = useMemo(() => (each?.trim() ? { path: each } : undefined), [each]);
  const draft: Draft = { source: file, layout: terms.layout, shared: terms.arguments };
  const changeDraft = ({ layout, shared }: Draft): void => change({ layout, arguments: shared });
  const takeFile = (chosen: File): void => change({ each: pathOf(chosen), each_from: undefined, layout: {} });
  const { preview, problem, input, isReading } = usePreview(recipe, draft);
  const hasList = each !== undefined || source !== undefined;
  const all = [...recipe.parameters, ...(source?.parameters ?? [])];
  const asked = each === undefined ? [...new Map(all.map((other) => [other.name, other])).values()] : [];

  async function save(): Promise<void> {
    // A file with a date in its name may not be there yet.
    if (each !== undefined && !input && (preview || !each.includes('{{')))
      return setRefusal(problem ?? 'Choose the file that holds the list.');
    const typed = Object.entries(input?.arguments ?? terms.arguments).filter(
      ([name, value]) => value.trim() && (each !== undefined || asked.some((other) => other.name === name)),
    );
    const { next = '' } = await send('schedules.set', {
      ...terms,
      layout: input?.layout ?? terms.layout,
      arguments: Object.fromEntries(typed),
      each_from: source?.name,
      output: terms.output?.trim() || undefined,
      report: terms.report?.trim() || undefined,
      digests: [recipe.digest, ...(source ? [source.digest] : [])],
    });
    if (opensAtLogin && state.openAtLogin === false) run('openAtLogin.set', { open: true });
    showSuccess(`Scheduled. The next run is on ${dayAndTime(next)}.`);
    goTo({ view: 'recipes' });
  }

  return (
    <Page recipe={recipe} title={`Schedule: ${recipe.name}`}>
      <form
        class="page"
        {...dropTarget(takeFile)}
        onSubmit={(event) => {
          event.preventDefault();
          save().catch((error: unknown) => setRefusal(errorMessage(error)));
        }}
      >
        <Section
          title="When"
          note="A run that is missed while this computer sleeps or Perch is quit happens once, at the next chance."
        >
          <When cron={terms.cron} timezone={terms.timezone} onChange={(cron) => change({ cron })} />
          {state.openAtLogin !== true && (
            <Checkbox
              on={opensAtLogin && state.openAtLogin === false}
              disabled={state.openAtLogin === undefined}
              onChange={setOpensAtLogin}
            >
              Open at Login, so that Perch is there to run it
              {state.openAtLogin === undefined && (
                <small>Only the installed Mac app can do that. Keep Perch running.</small>
              )}
            </Checkbox>
          )}
        </Section>
        {recipe.parameters.length > 0 && (
          <Section title="For which rows">
            <div class="field">
              <Choice
                label="Rows come from"
                value={source ? `:${source.name}` : each === undefined ? 'once' : 'file'}
                options={[
                  ['file', 'A file, read afresh each time'],
                  ...sources.map(({ name }): [string, string] => [`:${name}`, `The rows that “${name}” reads`]),
                  ['once', 'Just one, with these values'],
                ]}
                onChange={(value) =>
                  change({ each: value === 'file' ? '' : undefined, each_from: /^:(.*)/.exec(value)?.[1] })
                }
              />
              {each !== undefined && (
                <>
                  <input
                    class="grow"
                    aria-label="File with the list"
                    value={each}
                    onChange={(event) => change({ each: event.currentTarget.value })}
                  />
                  <FileButton onFile={takeFile} />
                </>
              )}
            </div>
            {preview && <ListTable recipe={recipe} draft={draft} preview={preview} onChange={changeDraft} />}
            {problem && <p class="caution selectable">{problem}</p>}
            {source && <small>Leave a value empty to take it from the column of that name.</small>}
            {asked.map((parameter) => (
              <div class="field" key={parameter.name}>
                <var>{parameter.name}</var>
                <SharedValue parameter={parameter} label={parameter.name} draft={draft} onChange={changeDraft} />
              </div>
            ))}
            {hasList && (
              <>
                <Checkbox on={terms.keep_going} onChange={(keep_going) => change({ keep_going })}>
                  Go on after a row that is not done
                </Checkbox>
                <WhichRows sends={terms.sends} fromFile={!source} onChange={(sends) => change({ sends })} />
              </>
            )}
            {terms.dry_run && (
              <Checkbox on onChange={(dry_run) => change({ dry_run })}>
                Only a dry run
              </Checkbox>
            )}
          </Section>
        )}
        <Section title="Files to write">
          <OutputPath
            label="Report"
            suggested={`${recipe.name} report.csv`}
            path={terms.report ?? ''}
            onChange={(report) => change({ report })}
          />
          <OutputPath
            label="What it reads"
            suggested={`${recipe.name}.csv`}
            path={terms.output ?? ''}
            onChange={(output) => change({ output })}
          />
        </Section>
        <Section title="What you approve" note="If the recipe changes, or would send anything else, it waits for you.">
          <div class="card approved">
            {source && <Steps steps={source.steps} />}
            <Steps steps={recipe.steps} />
          </div>
          {hasList && (
            <label class="field">
              For up to
              <input
                type="number"
                aria-label="Most rows in a run"
                required
                min={1}
                max={LIMITS.listItems}
                defaultValue={terms.max_rows}
                onInput={(event) => change({ max_rows: event.currentTarget.valueAsNumber })}
              />
              rows a run. A longer list waits for you.
              {preview && preview.count > terms.max_rows && <span class="caution">This one has {preview.count}.</span>}
            </label>
          )}
        </Section>
        <div class="field approve">
          <Problem>{refusal}</Problem>
          <button class="primary" disabled={isReading}>
            Approve and Schedule
          </button>
        </div>
      </form>
    </Page>
  );
}
