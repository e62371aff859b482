/** "Marking" is choosing a table or a value that the recipe should read. */
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RecorderState } from '#app/contract/recording.ts';
import { recorder } from './bridge.ts';

export function MarkButtons(): JSX.Element {
  return (
    <div class="marks">
      <button onClick={() => recorder.send({ do: 'start-marking', kind: 'table' })}>Read a Table…</button>
      <button onClick={() => recorder.send({ do: 'start-marking', kind: 'value' })}>Read a Value…</button>
    </div>
  );
}

/** Lists the page's tables or values, as an alternative to clicking one in the page. */
export function MarkChoices({ kind, choices }: NonNullable<RecorderState['marking']>): JSX.Element {
  const [query, setQuery] = useState('');
  const box = useRef<HTMLElement>(null);
  useLayoutEffect(() => box.current?.querySelector<HTMLElement>('input, button')?.focus(), []);
  const stop = (): void => recorder.send({ do: 'start-marking', kind: null });
  const matches = [...choices.entries()].filter(([, label]) =>
    label.toLowerCase().includes(query.trim().toLowerCase()),
  );
  return (
    <section ref={box} class="marking" aria-labelledby="marking" onKeyDown={({ key }) => key === 'Escape' && stop()}>
      <h2 id="marking">
        {choices.length > 0 ? `Click the ${kind} in the page, or choose it here` : `This page has no ${kind} to read`}
      </h2>
      {kind === 'value' && (
        <input aria-label="Find" placeholder="Find" onInput={(event) => setQuery(event.currentTarget.value)} />
      )}
      <ul>
        {matches.map(([choice, label]) => {
          const outline = (): void => recorder.send({ do: 'outline', choice });
          return (
            <li key={choice}>
              <button onFocus={outline} onMouseEnter={outline} onClick={() => recorder.send({ do: 'mark', choice })}>
                <bdi>{label}</bdi>
              </button>
            </li>
          );
        })}
      </ul>
      <div class="buttons">
        <button onClick={stop}>Back to the Steps</button>
      </div>
    </section>
  );
}
