import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemResult, RecipeView, RunAnswer } from '../../../app/contract/recipes.ts';
import { Icon } from '../../icon.tsx';
import { fail, send } from '../store.ts';
import { amount } from '../wording.ts';

const SHOWN_ROWS = 50;
const IN_DOUBT = 'It may have taken effect. Look at the site before you run it again.';

function isInDoubt(answer: RunAnswer | undefined): boolean {
  return answer?.items[0]?.status === 'in_doubt';
}

/** What an item says is written for an AI app: it may name tools. */
export function forPerson(says: string): string {
  return says.replace(/Call web_login[^.]*\./, 'Sign in again under Logins.').replace(/ web_\w+ [^.]*\./g, '');
}

export function reasonIn(answer: RunAnswer): string {
  const { step, message = '', items } = answer;
  const reason = forPerson(step ? (items[0]?.says ?? '') : message.replace(/^Item 1: | No item is done\..*/gs, ''));
  return [step && `It stopped at step ${step}.`, reason, isInDoubt(answer) && IN_DOUBT].filter(Boolean).join(' ');
}

function Result({ result: { line, rows = [], text } }: { result: ItemResult }): VNode {
  const read = [
    ...rows.slice(0, SHOWN_ROWS).map((row) =>
      Object.entries(row)
        .map(([name, value]) => `${name}: ${value}`)
        .join(' · '),
    ),
    ...(rows.length > SHOWN_ROWS ? [`… and ${amount(rows.length - SHOWN_ROWS, 'more row')}`] : []),
    ...(text ? [text] : []),
  ];
  return (
    <>
      <p class="recipe-done">
        <Icon name="check" /> <bdi class="grow">{line}</bdi>
      </p>
      {read.length > 0 && <textarea readOnly aria-label="What it read" value={read.join('\n')} />}
    </>
  );
}

/** Not a dialog, which would cover a question that the run raises. */
export function RunForm({ recipe: { session, name, grant, parameters } }: { recipe: RecipeView }): VNode {
  const [answer, setAnswer] = useState<RunAnswer>();
  const [busy, setBusy] = useState(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    if (busy) return;
    const typed = Array.from(form.querySelectorAll('input'), ({ value }) => value);
    const values = Object.fromEntries(parameters.map((each, index) => [each.name, typed[index] ?? '']));
    const again = isInDoubt(answer) && { start_at: 1 };
    setAnswer(undefined);
    setBusy(true);
    await send('recipes.run', { session, name, grant, arguments: values, ...again }).then(setAnswer, fail);
    setBusy(false);
  }

  return (
    <form
      aria-label={`Run ${name}`}
      onInput={() => setAnswer(undefined)}
      onSubmit={(event) => {
        event.preventDefault();
        void submit(event.currentTarget);
      }}
    >
      {parameters.map((each) => (
        <label key={each.name}>
          {each.name}
          {each.secret ? <input type="password" readOnly={busy} /> : <input readOnly={busy} />}
        </label>
      ))}
      <button class="primary" aria-busy={busy}>
        <Icon name="resume" /> {busy ? 'Running…' : isInDoubt(answer) ? 'Run Again' : 'Run'}
      </button>
      <div role="status" class="selectable">
        {answer?.message && <p class="problem">{reasonIn(answer)}</p>}
        {answer?.results[0] && <Result result={answer.results[0]} />}
        {answer?.ok && !answer.results[0] && (
          <p>{answer.items[0]?.says} It was not sent again, since its list is unfinished.</p>
        )}
      </div>
    </form>
  );
}
