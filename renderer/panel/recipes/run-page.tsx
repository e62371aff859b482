/** Shows one run, current or past: every row, with its status and the site's message. */
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { LiveRun, RunDetail, RunRow } from '#app/contract/lists.ts';
import type { RecipeView } from '#app/contract/recipes.ts';
import { STATUS_WORDS, tallyInWords } from '#app/contract/run-status-text.ts';
import { Icon } from '#renderer/icon.tsx';
import { showError, errorMessage, run as command, showSuccess, send, state } from '../store.ts';
import { dayAndTime } from '../format.ts';
import { Doubts } from './doubts.tsx';
import { drafts, openPage, Page, refOf, Checkbox } from './pages.tsx';

const PAGE_ROWS = 200;
const TONES: Partial<Record<RunRow['status'], string>> = { done: 'good', would_send: '', not_run: '', skipped: '' };
const ENDINGS: Record<string, string> = {
  cancelled: 'It was stopped.',
  interrupted: 'Perch was quit while it ran.',
  paused: 'It stopped when Perch was paused.',
  login_required: 'It stopped because the site wants you to sign in.',
  not_permitted: 'It stopped at something that was not allowed.',
  unfinished: 'Its app has not run the rest.',
};

const capital = (words: string): string => words.charAt(0).toUpperCase() + words.slice(1);

function Rows({ detail: { parameters, rows }, live }: { detail: RunDetail; live?: LiveRun }): VNode {
  const [onlyOpen, setOnlyOpen] = useState(false);
  const [shown, setShown] = useState(PAGE_ROWS);
  const wanted = onlyOpen ? rows.filter(({ status }) => status !== 'done') : rows;
  return (
    <>
      {rows.length > 10 && (
        <Checkbox on={onlyOpen} onChange={setOnlyOpen}>
          Only the rows that are not done
        </Checkbox>
      )}
      <div class="card rows selectable" tabIndex={0} role="group" aria-label="Rows">
        <table>
          <thead>
            <tr>
              <th>Row</th>
              {parameters.map((name) => (
                <th key={name}>{name}</th>
              ))}
              <th>Status</th>
              <th>What happened</th>
            </tr>
          </thead>
          <tbody>
            {wanted.slice(0, shown).map(({ item, values, status, says, read }) => (
              <tr key={item}>
                <td>{item}</td>
                {values.map((value, at) => (
                  <td key={at}>
                    <bdi>{value}</bdi>
                  </td>
                ))}
                <td>
                  {item === live?.item && status !== 'done' ? (
                    <span class="tag">Running…</span>
                  ) : (
                    <span class={`tag ${TONES[status] ?? 'warning'}`}>{capital(STATUS_WORDS[status])}</span>
                  )}
                </td>
                <td class="says">
                  <bdi>{says}</bdi>
                  {read && <small>{read}</small>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {wanted.length > shown && <button onClick={() => setShown(shown + 5 * PAGE_ROWS)}>Show More Rows</button>}
    </>
  );
}

function Summary({ detail, live }: { detail: RunDetail; live?: LiveRun }): VNode {
  const { by, at, due, dry, items, tally = {}, outcome } = detail;
  return (
    <div class="run-summary">
      <h2 aria-live="polite">
        {live
          ? `${live.isStopping ? 'Stopping after' : 'Running'} row ${Math.min(live.item, items)} of ${items}`
          : capital(tallyInWords(tally))}
      </h2>
      {live && <progress aria-label="Progress" max={items} value={live.item - 1} />}
      <p class="soft">
        {dry && 'A dry run: nothing is sent. '}
        Run by <bdi>{by === 'You' ? 'you' : by === 'Schedule' ? 'its schedule' : by}</bdi>, {dayAndTime(at)}.{' '}
        {due && `It was late: it was due on ${dayAndTime(due)}. `}
        {!live && ENDINGS[outcome]}
      </p>
    </div>
  );
}

export function RunPage({ recipe, run, onChange }: { recipe: RecipeView; run: string; onChange: () => void }): VNode {
  const [detail, setDetail] = useState<RunDetail>();
  const [problem, setProblem] = useState<string>();
  const which = { ...refOf(recipe), run };
  const live = state.running.find(({ id }) => id === run);
  useEffect(
    () => void send('runs.get', which).then(setDetail, (error) => setProblem(errorMessage(error))),
    [live?.item, recipe],
  );
  // Opening or leaving the page dismisses the run's alert. One raised while it is open stays, as it may be unseen.
  useEffect(() => {
    const dismiss = (): void => {
      for (const { id, run: alertRun, sign_in } of state.alerts)
        if (alertRun === run && !sign_in) command('alerts.dismiss', { id });
    };
    dismiss();
    return dismiss;
  }, []);

  const save = (what: 'report' | 'results'): void =>
    void send('runs.save', { ...which, what }).then((path) => path && showSuccess(`Saved as ${path}`), showError);
  const inDoubt = new Set(
    detail?.rows.flatMap(({ status, values }) => (status === 'in_doubt' ? values.join('\n') : [])),
  );
  const doubts = recipe.doubts.filter(({ values }) => inDoubt.has(Object.values(values).join('\n')));
  const actions = live ? (
    <button disabled={live.isStopping} onClick={() => command('runs.stop', refOf(recipe))}>
      Stop
    </button>
  ) : (
    detail && (
      <>
        {detail.rows.some(({ read }) => read) && <button onClick={() => save('results')}>Save What It Read…</button>}
        <button onClick={() => save('report')}>Save Report…</button>
        {detail.dry && drafts.get(recipe.path)?.source && (
          <button class="primary" onClick={() => openPage(recipe, 'list')}>
            Back to the List
          </button>
        )}
        {!detail.dry && !recipe.grant && detail.by === 'You' && drafts.get(recipe.path)?.path && (
          <button onClick={() => openPage(recipe, 'schedule')}>Schedule…</button>
        )}
        {detail.rest > 0 && (
          <button
            class="primary"
            title="Runs the rows that are neither done nor in doubt"
            onClick={() => void send('runs.goOn', which).then((id) => openPage(recipe, { run: id }), showError)}
          >
            <Icon name="resume" /> Run the Rest
          </button>
        )}
      </>
    )
  );
  return (
    <Page recipe={recipe} title={recipe.name} actions={actions}>
      <div class="page">
        {problem && <p class="problem">{problem}</p>}
        {detail && <Summary detail={detail} live={live} />}
        {!live && doubts.length > 0 && (
          <div class="card">
            <Doubts recipe={{ ...recipe, doubts }} onChange={onChange} />
          </div>
        )}
        {detail && detail.items > 0 && <Rows detail={detail} live={live} />}
      </div>
    </Page>
  );
}
