import { render, type InputHTMLAttributes, type JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RecorderState } from '#app/contract/recording.ts';
import '../theme.css';
import '../hand-over/bar.css';
import './recorder.css';
import { recorder } from './bridge.ts';
import { MarkButtons, MarkChoices } from './marking.tsx';
import { PageRows } from './page-rows.tsx';
import { Steps } from './steps.tsx';

function Confirm({ words, verb, onYes }: { words: string; verb: string; onYes: () => void }): JSX.Element {
  const no = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => no.current?.focus(), []);
  return (
    <div class="row warning confirm" role="alertdialog" aria-label={words}>
      <p class="words">{words}</p>
      <button ref={no} onClick={() => recorder.send({ do: 'go-on' })}>
        Keep It
      </button>
      <button class="danger" onClick={onYes}>
        {verb}
      </button>
    </div>
  );
}

function Pane(state: RecorderState): JSX.Element {
  const { page, hasStopped, marking, notice, problem, asks } = state;
  const [isFinishing, setFinishing] = useState(false);
  const [about, setAbout] = useState({ name: state.name, description: '' });
  const heading = useRef<HTMLHeadingElement>(null);
  const names = isFinishing || hasStopped;
  // The control that had the keyboard may have gone.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  });
  const save = (replace: boolean): void => recorder.send({ do: 'save', ...about, replace });
  const field = (key: keyof typeof about): InputHTMLAttributes<HTMLInputElement> => ({
    value: about[key],
    onInput: ({ currentTarget: { value } }) => setAbout((old) => ({ ...old, [key]: value })),
  });

  return (
    <main>
      <header>
        <h1 ref={heading} tabIndex={-1} class={names ? undefined : 'live'}>
          {names ? 'What varies?' : 'Recording'}
        </h1>
        <p>
          {names ? (
            'Tick each value that will differ next time. Its name is the column that a list fills it from.'
          ) : (
            <>
              Do the job once, in session <bdi class="session">{page.session}</bdi>. It is done for real. <kbd>F6</kbd>{' '}
              goes between the page and this pane.
            </>
          )}
        </p>
      </header>
      {hasStopped ? (
        <p class="row warning">The page has been closed. The steps so far can still be saved.</p>
      ) : (
        <PageRows {...state} />
      )}
      {marking ? <MarkChoices {...marking} /> : <Steps steps={state.steps} names={names} />}
      <div role="status">
        {notice && (
          <div class="row note">
            <p class="words">{notice}</p>
            {state.canUndo && <button onClick={() => recorder.send({ do: 'undo' })}>Undo</button>}
            {state.signsIn && <button onClick={() => recorder.send({ do: 'signed-in' })}>I Am Signed In</button>}
          </div>
        )}
      </div>
      <div role="alert">{problem && <p class="row fault">{problem}</p>}</div>
      {asks === 'discard' && (
        <Confirm words="Discard this recording?" verb="Discard" onYes={() => recorder.send({ do: 'discard' })} />
      )}
      {asks === 'replace' && (
        <Confirm words={`There is a recipe “${about.name.trim()}” already.`} verb="Replace" onYes={() => save(true)} />
      )}
      {names ? (
        <form
          key="save"
          class="foot"
          onSubmit={(event) => {
            event.preventDefault();
            save(false);
          }}
        >
          <label>
            Recipe’s name
            <input required maxLength={64} {...field('name')} />
          </label>
          <label>
            Description
            <input maxLength={500} placeholder="Optional" {...field('description')} />
          </label>
          <div class="buttons">
            {!hasStopped && (
              <button type="button" class="apart" onClick={() => setFinishing(false)}>
                Record More
              </button>
            )}
            <button type="button" onClick={() => recorder.send({ do: 'cancel' })}>
              Cancel
            </button>
            <button class="primary">Save Recipe</button>
          </div>
        </form>
      ) : (
        !marking && (
          <div key="record" class="foot">
            <MarkButtons />
            <div class="buttons">
              <button onClick={() => recorder.send({ do: 'cancel' })}>Cancel</button>
              <button class="primary" onClick={() => setFinishing(true)}>
                Finish…
              </button>
            </div>
          </div>
        )
      )}
    </main>
  );
}

recorder.follow((state) => render(<Pane {...state} />, document.body));
