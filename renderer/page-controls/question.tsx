import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { BarState, Question } from '#app/contract/hand-over.ts';
import { bar } from './bridge.ts';

interface Content {
  text: JSX.Element;
  fields?: JSX.Element;
  /** The labels of the two buttons. */
  yes: string;
  no?: string;
}

function contentOf(question: Question, { origin, session, site, advice = [] }: BarState): Content {
  const adviceLines = advice.map((line) => (
    <p class="notice" key={line}>
      {line}
    </p>
  ));
  switch (question.kind) {
    case 'still-signed-out':
      return {
        text: (
          <p>
            <b>It looks as if you are not signed in yet.</b> Finish signing in, then press Done.
          </p>
        ),
        yes: 'I Am Signed In',
        no: 'Keep Going',
      };
    case 'failed':
      return {
        text: (
          <>
            <h1>Your login for {site} is not saved</h1>
            {question.message && <p>{question.message}</p>}
            {adviceLines}
          </>
        ),
        yes: 'OK',
      };
    case 'saved':
      return {
        text: (
          <>
            <h1>Your login for {site} is saved</h1>
            {adviceLines}
          </>
        ),
        yes: 'OK',
      };
    case 'basic-auth':
      return {
        text: (
          <p>
            {question.again && <b>That was not accepted. </b>}
            {question.host} asks for a user name and password.
          </p>
        ),
        fields: (
          <>
            <input name="text" aria-label="User name" placeholder="User name" autocomplete="off" />
            <input name="password" type="password" aria-label="Password" placeholder="Password" />
          </>
        ),
        yes: 'Sign In',
        no: 'Not Now',
      };
    case 'keep-to-sites':
      return {
        text: (
          <>
            <h1>Your login for {site} is saved</h1>
            {adviceLines}
            <p>
              Keep session <bdi class="session">{session}</bdi> to the sites that it just used? AI apps could then reach
              no others in it. You can change this in Settings.
            </p>
            <p class="sites">{question.sites.join(', ')}</p>
          </>
        ),
        yes: 'Keep to These Sites',
        no: 'Not Now',
      };
    case 'dialog':
      if (question.type === 'beforeunload')
        return {
          text: (
            <p>
              <b>Leave this page?</b> {question.message}
            </p>
          ),
          yes: 'Leave',
          no: 'Stay',
        };
      return {
        text: (
          <p class="page-message">
            {origin} says:{' '}
            <q>
              <bdi>{question.message}</bdi>
            </q>
          </p>
        ),
        fields:
          question.type === 'prompt' ? (
            <input name="text" aria-label="Your answer" defaultValue={question.initialText} />
          ) : undefined,
        yes: 'OK',
        no: question.type === 'alert' ? undefined : 'Dismiss',
      };
  }
}

/** A question from Perch or from the page, as a form that takes the keyboard focus. */
export function QuestionRow({ question, state }: { question: Question; state: BarState }): JSX.Element {
  const { text, fields, yes, no } = contentOf(question, state);
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => form.current?.querySelector<HTMLElement>('input, button')?.focus(), []);
  const accept = (event: Event): void => {
    event.preventDefault();
    const typed = Object.fromEntries(new FormData(form.current ?? undefined)) as { text?: string; password?: string };
    bar.send({ do: 'answer', accept: true, ...typed });
  };
  return (
    <form ref={form} class={`row question ${question.kind}`} aria-live="polite" onSubmit={accept}>
      <div class="words">{text}</div>
      {fields}
      {no && (
        <button type="button" onClick={() => bar.send({ do: 'answer', accept: false })}>
          {no}
        </button>
      )}
      <button class="primary">{yes}</button>
    </form>
  );
}
