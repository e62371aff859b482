import type { ComponentChildren, VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { IconButton } from '#renderer/icon.tsx';
import { Problem } from '../parts/problem.tsx';
import { useValidation } from '../parts/use-validation.ts';
import { showError, errorMessage, send } from '../store.ts';

interface Props {
  setting: string;
  entries: string[];
  /** Names the input, as in "Site to allow". */
  label: string;
  placeholder: string;
  split: (typed: string) => string[];
  /** If given, receives the new list, and the setting is not written. */
  save?: (entries: string[]) => Promise<unknown>;
  /** Further ways to add an entry. */
  children?: ComponentChildren;
}

/** Edits a setting that is a list of strings. */
export function ListField({ setting, entries, label, placeholder, split, save, children }: Props): VNode {
  const store = save ?? ((list: string[]) => send('settings.set', { key: setting, value: list }));
  const problemId = useId();
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState('');
  const value = draft.trim() === '' ? undefined : [...entries, ...split(draft)];
  const [problem, setProblem] = useValidation(setting, value);

  function add(event?: Event): void {
    event?.preventDefault();
    if (!value) return;
    store(value).then(
      () => setDraft((now) => (now === draft ? '' : now)),
      (error) => setProblem(errorMessage(error)),
    );
  }

  function remove(entry: string): void {
    store(entries.filter((other) => other !== entry)).catch(showError);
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
          // Add on leaving the field, but not on switching windows, when the field stays the active element.
          onBlur={({ currentTarget }) => document.activeElement !== currentTarget && add()}
        />
        <button disabled={!value}>Add</button>
        {children}
      </form>
      <Problem id={problemId}>{problem}</Problem>
    </div>
  );
}
