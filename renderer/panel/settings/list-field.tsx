import type { ComponentChildren, VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { IconButton } from '../../icon.tsx';
import { useCheck } from '../parts/use-check.ts';
import { reasonOf, run, send } from '../store.ts';

/** People paste several hosts at once, however they were listed. */
export function splitHosts(typed: string): string[] {
  return typed.split(/[\s,]+/).filter(Boolean);
}

interface Props {
  setting: string;
  entries: string[];
  /** Names the input, as in "Site to allow". */
  label: string;
  placeholder: string;
  split: (typed: string) => string[];
  /** Further ways to add an entry. */
  children?: ComponentChildren;
}

export function ListField({ setting, entries, label, placeholder, split, children }: Props): VNode {
  const problemId = useId();
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState('');
  const value = draft.trim() === '' ? undefined : [...entries, ...split(draft)];
  const [problem, setProblem] = useCheck(setting, value);

  function add(event: Event): void {
    event.preventDefault();
    if (!value) return;
    send('settings.set', { key: setting, value }).then(
      () => setDraft((now) => (now === draft ? '' : now)),
      (error) => setProblem(reasonOf(error)),
    );
  }

  function remove(entry: string): void {
    run('settings.set', { key: setting, value: entries.filter((other) => other !== entry) });
    input.current?.focus();
  }

  return (
    <div class="list-field">
      {entries.length > 0 && (
        <ul class="chips">
          {entries.map((entry) => (
            <li key={entry}>
              <bdi class="line selectable">{entry}</bdi>
              <IconButton icon="close" label={`Remove ${entry}`} onClick={() => remove(entry)} />
            </li>
          ))}
        </ul>
      )}
      <form onSubmit={add}>
        <input
          ref={input}
          class="grow"
          aria-label={label}
          aria-invalid={problem !== ''}
          aria-describedby={problemId}
          placeholder={placeholder}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
        />
        <button disabled={!value}>Add</button>
        {children}
      </form>
      <p id={problemId} class="problem" aria-live="polite">
        {problem}
      </p>
    </div>
  );
}
