import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { StepView, ValueView } from '#app/contract/recording.ts';
import { IconButton } from '../icon.tsx';
import { StepText } from '../step-text.tsx';
import { recorder } from './bridge.ts';

/** A value that a step used. Ticking it makes it a named parameter. */
function Value({ value }: { value: ValueView }): JSX.Element {
  const { key, text, column, isToday } = value;
  // Local state, so that a late update from the main process cannot overwrite what the person types.
  const [name, setName] = useState(value.varies ? value.name : null);
  const setParameter = (to: string | null): void => {
    setName(to);
    recorder.send({ do: 'vary', key, name: to });
  };
  const shown = text ?? 'A secret, which each run must give';
  return (
    <div class="value">
      <label>
        <input
          type="checkbox"
          checked={name !== null}
          disabled={text === undefined}
          onChange={(event) => setParameter(event.currentTarget.checked ? value.name : null)}
        />
        <bdi title={shown}>{shown}</bdi>
      </label>
      {name === null && column && <small>{column}</small>}
      {name !== null && !isToday && (
        <input
          aria-label={`Name for ${text ?? 'the secret'}`}
          value={name}
          maxLength={40}
          onInput={(event) => setParameter(event.currentTarget.value)}
        />
      )}
    </div>
  );
}

function Step({ step, number, isNaming }: { step: StepView; number: number; isNaming: boolean }): JSX.Element {
  const { id, words, problem, remark, folder, canDelete, values } = step;
  return (
    <li class={problem ? 'broken' : undefined}>
      <div class="words">
        <p class="step-text">
          <StepText text={words} />
        </p>
        {problem && <p class="problem">{problem}</p>}
        {remark && <p class="remark">{remark}</p>}
        {folder && (
          <p class="remark">
            Runs may not upload from {folder} yet. Allowing that lets AI apps upload from it too.{' '}
            <button onClick={() => recorder.send({ do: 'allow-folder', step: id })}>Allow Folder</button>
          </p>
        )}
        {isNaming && values.map((value) => <Value key={value.key} value={value} />)}
      </div>
      {canDelete && (
        <IconButton
          icon="close"
          label={`Delete step ${number}`}
          onClick={() => recorder.send({ do: 'delete', step: id })}
        />
      )}
    </li>
  );
}

export function Steps({ steps, isNaming }: { steps: StepView[]; isNaming: boolean }): JSX.Element {
  const list = useRef<HTMLOListElement>(null);
  const newestId = Math.max(...steps.map(({ id }) => id));
  const newestShownId = useRef(0);
  useLayoutEffect(() => {
    if (newestId > newestShownId.current) list.current?.lastElementChild?.scrollIntoView({ block: 'nearest' });
    newestShownId.current = Math.max(newestShownId.current, newestId);
  }, [newestId]);
  useLayoutEffect(() => {
    if (isNaming) list.current?.scrollTo(0, 0);
  }, [isNaming]);
  return (
    <ol ref={list} class="steps" aria-label="Steps" aria-live={isNaming ? 'off' : 'polite'}>
      {steps.map((step, index) => (
        <Step key={step.id} step={step} number={index + 1} isNaming={isNaming} />
      ))}
    </ol>
  );
}
