import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { StepView, ValueView } from '#app/contract/recording.ts';
import { IconButton } from '../icon.tsx';
import { recorder } from './bridge.ts';

function Value({ value }: { value: ValueView }): JSX.Element {
  const { key, text, column, isToday } = value;
  // Kept here, so that what the person types is not overtaken by a state that was sent before it.
  const [name, setName] = useState(value.varies ? value.name : null);
  const vary = (to: string | null): void => {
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
          onChange={(event) => vary(event.currentTarget.checked ? value.name : null)}
        />
        <bdi title={shown}>{shown}</bdi>
      </label>
      {name === null && column && <small>{column}</small>}
      {name !== null && !isToday && (
        <input
          aria-label={`Name for ${text ?? 'the secret'}`}
          value={name}
          maxLength={40}
          onInput={(event) => vary(event.currentTarget.value)}
        />
      )}
    </div>
  );
}

function Step({ step, number, names }: { step: StepView; number: number; names: boolean }): JSX.Element {
  const { id, words, problem, remark, folder, canDelete, values } = step;
  return (
    <li class={problem ? 'broken' : undefined}>
      <div class="words">
        <p class="deed">
          {words.split(/‹([^›]*)›/).map((part, index) => (index % 2 ? <var key={index}>{part}</var> : part))}
        </p>
        {problem && <p class="problem">{problem}</p>}
        {remark && <p class="remark">{remark}</p>}
        {folder && (
          <p class="remark">
            Runs may not upload from {folder} yet. Allowing that lets AI apps upload from it too.{' '}
            <button onClick={() => recorder.send({ do: 'allow-folder', step: id })}>Allow Folder</button>
          </p>
        )}
        {names && values.map((value) => <Value key={value.key} value={value} />)}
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

export function Steps({ steps, names }: { steps: StepView[]; names: boolean }): JSX.Element {
  const list = useRef<HTMLOListElement>(null);
  const newest = Math.max(...steps.map(({ id }) => id));
  const seen = useRef(0);
  useLayoutEffect(() => {
    if (newest > seen.current) list.current?.lastElementChild?.scrollIntoView({ block: 'nearest' });
    seen.current = Math.max(seen.current, newest);
  }, [newest]);
  useLayoutEffect(() => {
    if (names) list.current?.scrollTo(0, 0);
  }, [names]);
  return (
    <ol ref={list} class="steps" aria-label="Steps" aria-live={names ? 'off' : 'polite'}>
      {steps.map((step, index) => (
        <Step key={step.id} step={step} number={index + 1} names={names} />
      ))}
    </ol>
  );
}
