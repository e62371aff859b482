import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Fact, Sending, Snapshot } from '#app/contract/confirmations.ts';
import type { Choice, Question } from '#app/contract/questions.ts';
import { run } from '../store.ts';
import './change-question.css';
import { RingedPicture } from './snapshot.tsx';

/** A click that was meant for the question before must not answer this one. */
const SETTLING_MS = 500;
/** A value this long may scroll, and so must be within the keyboard's reach. */
const LONG_CHARS = 100;

function plain(text: string): string {
  return text.replace(/\p{Bidi_Control}/gu, '');
}

/** Whatever comes from a page or an app stands in a box of its own, so that it cannot pass for Perch's words. */
function Quoted({ children }: { children: string }): VNode {
  return <bdi class="quoted">{plain(children)}</bdi>;
}

function Facts({ facts }: { facts: Fact[] }): VNode {
  return (
    <dl>
      {facts.map(({ name, value }) => (
        <div>
          <dt>{name}</dt>
          <dd>
            <Quoted>{value}</Quoted>
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** A page names its own fields, so the whole table stands in a box. */
function Fields({ fields }: { fields: Fact[] }): VNode | null {
  if (fields.length === 0) return null;
  return (
    <dl class="fields">
      {fields.map(({ name, value }) => (
        <div>
          <dt>
            <bdi>{plain(name)}</bdi>
          </dt>
          <dd tabIndex={value.length > LONG_CHARS || value.includes('\n') ? 0 : undefined}>
            {value ? <bdi>{plain(value)}</bdi> : <i class="soft">empty</i>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Sent({ request, times, fields, hidden, isOpen }: Sending & { isOpen: boolean }): VNode {
  return (
    <div class="sending">
      <Fields fields={fields} />
      {times && <p>This is sent {times} times.</p>}
      {(request ?? hidden.length > 0) && (
        <details open={isOpen}>
          <summary>Details</summary>
          {request && <Quoted>{request}</Quoted>}
          <Fields fields={hidden} />
        </details>
      )}
    </div>
  );
}

function Enlarged({ picture, onClose }: { picture: Snapshot; onClose: () => void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="enlarged"
      aria-label="The page"
      onClose={onClose}
      onClick={() => dialog.current?.close()}
    >
      <RingedPicture {...picture} />
      <button>Close</button>
    </dialog>
  );
}

export function ChangeCard({ question, others }: { question: Question; others: number }): VNode {
  const { app, remote, session, site, deed, control, picture, facts, sends, choices, narrows } = question;
  const [isNew, setIsNew] = useState(true);
  const [isEnlarged, setIsEnlarged] = useState(false);
  useEffect(() => void setTimeout(() => setIsNew(false), SETTLING_MS), []);
  const button = ({ label, quoted, hint, kind, command, input }: Choice): VNode => (
    <button
      class={kind === 'yes' ? 'primary' : quoted && 'line'}
      disabled={isNew && kind !== 'no'}
      title={quoted ? `${plain(quoted)}\n${hint}` : hint}
      onClick={() => run(command, input as never)}
    >
      {label} {quoted && <bdi class="rule">{plain(quoted)}</bdi>}
    </button>
  );
  // Where neither a control nor a value says what a request does, its address must.
  const needsAddress = ({ request = '', fields }: Sending): boolean =>
    !control && (sends.length > 1 || fields.length === 0 || request.startsWith('DELETE'));
  return (
    <section class="card change" aria-label="A change waits for you">
      <div class="particulars">
        {picture && (
          <button
            class="enlarge"
            title="Enlarge the picture"
            aria-label="Enlarge the picture"
            onClick={() => setIsEnlarged(true)}
          >
            <RingedPicture {...picture} />
          </button>
        )}
        <div class="grow">
          <h2>
            {app === undefined ? (
              'Your recipe is about'
            ) : (
              <>
                <bdi>{app}</bdi>
                {remote && ' (cloud app)'} asks
              </>
            )}{' '}
            to {deed} {control && <Quoted>{control}</Quoted>}
          </h2>
          <p class="soft">
            {site ? (
              <>
                On <bdi class="strong">{site}</bdi>, in
              </>
            ) : (
              'In'
            )}{' '}
            <bdi class="strong">{session}</bdi>
          </p>
          <div class="values selectable" tabIndex={0} role="group" aria-label="What it holds">
            {facts.length > 0 && <Facts facts={facts} />}
            {sends.map((sending) => (
              <Sent {...sending} isOpen={needsAddress(sending)} />
            ))}
          </div>
          {narrows && (
            <small>You had always allowed this under a wider rule. Your yes narrows that rule to this.</small>
          )}
        </div>
      </div>
      <div class="answers">
        <div class="grow">{choices.filter(({ kind }) => kind === 'more').map(button)}</div>
        {others > 0 && <small>{others} more waiting</small>}
        {choices.filter(({ kind }) => kind !== 'more').map(button)}
      </div>
      {isEnlarged && picture && <Enlarged picture={picture} onClose={() => setIsEnlarged(false)} />}
    </section>
  );
}
