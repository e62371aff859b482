import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ItemResult, RecipeView, RunAnswer } from '#app/contract/recipes.ts';
import { forPerson, reasonForPerson } from '#app/contract/run-status-text.ts';
import { Icon } from '#renderer/icon.tsx';
import { showError, send } from '../store.ts';
import { countOf } from '../format.ts';
import { drafts, openPage, refOf } from './pages.tsx';

const SHOWN_ROWS = 50;
const IN_DOUBT = 'It may have taken effect. Look at the site before you run it again.';

function isInDoubt(answer: RunAnswer | undefined): boolean {
  return answer?.items[0]?.status === 'in_doubt';
}

/** Splits a list such as "1038, 1039, 1040". An amount such as 1,039 or a name such as "Lee, Ann" is one value. */
function listIn(value: string): string[] | undefined {
  const parts = value
    .trim()
    .split(/\s*[,;]\s+|;|,(?!\d{1,3}(?:\D|$))/)
    .filter(Boolean);
  return parts.length > 1 && parts.every((part) => /^\S*[\d@]\S*$/.test(part)) ? parts : undefined;
}

export function reasonIn(answer: RunAnswer): string {
  const { step, items } = answer;
  const reason = step ? forPerson(items[0]?.says ?? '') : reasonForPerson(answer);
  return [step && `It stopped at step ${step}.`, reason, isInDoubt(answer) && IN_DOUBT].filter(Boolean).join(' ');
}

function Result({ result: { line, rows = [], text } }: { result: ItemResult }): VNode {
  const read = [
    ...rows.slice(0, SHOWN_ROWS).map((row) =>
      Object.entries(row)
        .map(([name, value]) => `${name}: ${value}`)
        .join(' · '),
    ),
    ...(rows.length > SHOWN_ROWS ? [`… and ${countOf(rows.length - SHOWN_ROWS, 'more row')}`] : []),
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

/** Runs a recipe once. It is inline because a dialog would cover any question that the run raises. */
export function RunForm({ recipe }: { recipe: RecipeView }): VNode {
  const { name, path, parameters } = recipe;
  const [values, setValues] = useState<Record<string, string>>({});
  const [answer, setAnswer] = useState<RunAnswer>();
  const [busy, setBusy] = useState(false);
  /** Lines that were pasted into a field, which can hold only one. */
  const [pasted, setPasted] = useState<{ into: string; text: string }>();
  const typedList = parameters.flatMap(({ name: into, secret }) => {
    const parts = secret ? undefined : listIn(values[into] ?? '');
    return parts ? { into, text: parts.join('\n') } : [];
  });
  const list = pasted ?? typedList[0];

  async function runOnce(): Promise<void> {
    if (busy) return;
    const given = Object.fromEntries(parameters.map((each) => [each.name, values[each.name] ?? '']));
    const again = isInDoubt(answer) && { start_at: 1 };
    setAnswer(undefined);
    setBusy(true);
    await send('recipes.run', { ...refOf(recipe), arguments: given, ...again }).then(setAnswer, showError);
    setBusy(false);
  }

  function openAsList({ into, text }: { into: string; text: string }): void {
    const { [into]: _, ...shared } = values;
    drafts.set(path, { source: { text, into }, layout: {}, shared });
    openPage(recipe, 'list');
  }

  const fieldFor = (parameter: string): object => ({
    readOnly: busy,
    value: values[parameter] ?? '',
    onInput({ currentTarget }: { currentTarget: HTMLInputElement }): void {
      setValues({ ...values, [parameter]: currentTarget.value });
      setAnswer(undefined);
      setPasted(undefined);
    },
    onPaste(event: ClipboardEvent): void {
      const text = event.clipboardData?.getData('text/plain') ?? '';
      if (!/[\r\n]/.test(text.trim())) return;
      event.preventDefault();
      setPasted({ into: parameter, text });
    },
  });

  return (
    <form
      aria-label={`Run ${name}`}
      onSubmit={(event) => {
        event.preventDefault();
        if (list) openAsList(list);
        else void runOnce();
      }}
    >
      {parameters.map((each) => (
        <label key={each.name}>
          {each.name}
          {each.secret ? <input type="password" {...fieldFor(each.name)} /> : <input {...fieldFor(each.name)} />}
        </label>
      ))}
      <div class="field">
        <button class="primary" aria-busy={busy}>
          <Icon name="resume" /> {list ? 'Run as a List…' : busy ? 'Running…' : isInDoubt(answer) ? 'Run Again' : 'Run'}
        </button>
        {list && (
          <button type="button" onClick={() => (pasted ? setPasted(undefined) : void runOnce())}>
            {pasted ? 'Cancel' : 'Run as One Value'}
          </button>
        )}
      </div>
      <div role="status" class="selectable">
        {list && !answer && (
          <p class="soft">
            {pasted ? 'You pasted' : 'That looks like'}{' '}
            {countOf(list.text.trim().split(/[\r\n]+/).length, pasted ? 'line' : 'value')}.
          </p>
        )}
        {answer?.message && <p class="problem">{reasonIn(answer)}</p>}
        {answer?.results[0] && <Result result={answer.results[0]} />}
        {answer?.ok && !answer.results[0] && (
          <p>{answer.items[0]?.says} It was not sent again, since its list is unfinished.</p>
        )}
      </div>
    </form>
  );
}
