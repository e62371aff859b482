import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Fact, RequestPreview, Snapshot } from '#app/contract/confirmations.ts';
import type { Choice, Question } from '#app/contract/questions.ts';
import { run } from '../store.ts';
import './change-question.css';
import { RingedPicture } from './ringed-picture.tsx';

/** Approval is disabled for this long, so that a click meant for the previous question cannot approve this one. */
const APPROVAL_DELAY_MS = 500;
/** A longer value may scroll, so it must be focusable. */
const LONG_CHARS = 100;

function stripBidi(text: string): string {
  return text.replace(/\p{Bidi_Control}/gu, '');
}

/** Text from a page or an app is boxed, so that it cannot be mistaken for Perch's own. */
function Quoted({ children }: { children: string }): VNode {
  return <bdi class="quoted">{stripBidi(children)}</bdi>;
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

/** The field names come from the page too, so the whole table is boxed. */
function Fields({ fields }: { fields: Fact[] }): VNode | null {
  if (fields.length === 0) return null;
  return (
    <dl class="fields">
      {fields.map(({ name, value }) => (
        <div>
          <dt>
            <bdi>{stripBidi(name)}</bdi>
          </dt>
          <dd tabIndex={value.length > LONG_CHARS || value.includes('\n') ? 0 : undefined}>
            {value ? <bdi>{stripBidi(value)}</bdi> : <i class="soft">empty</i>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

function OutgoingRequest({ request, times, fields, hidden, isOpen }: RequestPreview & { isOpen: boolean }): VNode {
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

/** Asks the person to approve a change or an app's call. `others` counts the questions queued behind it. */
export function QuestionCard({ question, others }: { question: Question; others: number }): VNode {
  const { app, remote, session, site, verbPhrase, control, picture, facts, sends, choices, narrows } = question;
  const [isNew, setIsNew] = useState(true);
  const [isEnlarged, setIsEnlarged] = useState(false);
  useEffect(() => void setTimeout(() => setIsNew(false), APPROVAL_DELAY_MS), []);
  const button = ({ label, quoted, hint, kind, command, input }: Choice): VNode => (
    <button
      class={kind === 'yes' ? 'primary' : quoted && 'line'}
      disabled={isNew && kind !== 'no'}
      title={quoted ? `${stripBidi(quoted)}\n${hint}` : hint}
      onClick={() => run(command, input as never)}
    >
      {label} {quoted && <bdi class="rule">{stripBidi(quoted)}</bdi>}
    </button>
  );
  // Show a request's address from the start when no control or field explains what the request does.
  const needsAddress = ({ request = '', fields }: RequestPreview): boolean =>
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
            to {verbPhrase} {control && <Quoted>{control}</Quoted>}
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
              <OutgoingRequest {...sending} isOpen={needsAddress(sending)} />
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
