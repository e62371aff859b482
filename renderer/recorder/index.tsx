/** The pane beside the page while the person records a recipe. */
import { render, type InputHTMLAttributes, type JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { RecorderState } from '#app/contract/recording.ts';
import '../theme.css';
import '../page-controls/page-controls.css';
import './recorder.css';
import { recorder } from './bridge.ts';
import { MarkButtons, MarkChoices } from './marking.tsx';
import { PageRows } from './page-rows.tsx';
import { Steps } from './steps.tsx';

function Confirm({ text, verb, onYes }: { text: string; verb: string; onYes: () => void }): JSX.Element {
  const no = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => no.current?.focus(), []);
  return (
    <div class="row warning confirm" role="alertdialog" aria-label={text}>
      <p class="words">{text}</p>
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
  const [details, setDetails] = useState({ name: state.name, description: '' });
  const heading = useRef<HTMLHeadingElement>(null);
  // The second stage, in which the person picks the parameters and names the recipe.
  const isNaming = isFinishing || hasStopped;
  // If the focused control was removed, the heading takes the focus.
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  });
  const save = (replace: boolean): void => recorder.send({ do: 'save', ...details, replace });
  const field = (key: keyof typeof details): InputHTMLAttributes<HTMLInputElement> => ({
    value: details[key],
    onInput: ({ currentTarget: { value } }) => setDetails((old) => ({ ...old, [key]: value })),
  });

  return (
    <main>
      <header>
        <h1 ref={heading} tabIndex={-1} class={isNaming ? undefined : 'live'}>
          {isNaming ? 'What varies?' : 'Recording'}
        </h1>
        <p>
          {isNaming ? (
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
      {marking ? <MarkChoices {...marking} /> : <Steps steps={state.steps} isNaming={isNaming} />}
      <div role="status">
        {notice && (
          <div class="row note">
            <p class="words">{notice}</p>
            {state.canUndo && <button onClick={() => recorder.send({ do: 'undo' })}>Undo</button>}
            {state.signsIn && <button onClick={() => recorder.send({ do: 'signed-in' })}>I Am Signed In</button>}
          </div>
        )}
      </div>
      <div role="alert">{problem && <p class="row error">{problem}</p>}</div>
      {asks === 'discard' && (
        <Confirm text="Discard this recording?" verb="Discard" onYes={() => recorder.send({ do: 'discard' })} />
      )}
      {asks === 'replace' && (
        <Confirm text={`There is a recipe “${details.name.trim()}” already.`} verb="Replace" onYes={() => save(true)} />
      )}
      {isNaming ? (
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
