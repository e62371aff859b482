import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Change, ChangeAnswer, ChangeQuestion } from '../../../app/contract/confirmations.ts';
import { run } from '../store.ts';
import './change-question.css';
import { RingedPicture } from './snapshot.tsx';

/** A click that was meant for the question before must not answer this one. */
const SETTLING_MS = 500;

/** Whatever comes from a page or an app stands in a box of its own, so that it cannot pass for Perch's words. */
function Quoted({ children }: { children: string }): VNode {
  return <bdi class="quoted">{children.replace(/\p{Bidi_Control}/gu, '')}</bdi>;
}

function Facts({ facts, fields = [] }: Pick<Change, 'facts' | 'fields'>): VNode {
  return (
    <dl class="selectable" tabIndex={0}>
      {facts.map(({ name, value }) => (
        <div>
          <dt>{name}</dt>
          <dd>
            <Quoted>{value}</Quoted>
          </dd>
        </div>
      ))}
      {fields.map(({ name, value }, index) => (
        <div>
          <dt>{index === 0 ? 'Fields' : <span class="unseen">Field</span>}</dt>
          <dd>
            <Quoted>{`${name}: ${value}`}</Quoted>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function ChangeCard({ question, others }: { question: ChangeQuestion; others: number }): VNode {
  const { id, app, remote, session, site, deed, control, picture, rules, inList } = question;
  const [isNew, setIsNew] = useState(true);
  useEffect(() => void setTimeout(() => setIsNew(false), SETTLING_MS), []);
  const answer = (answer: ChangeAnswer) => (): void => run('changes.answer', { id, answer });
  return (
    <section class="card change" aria-label="A change waits for you">
      <div class="particulars">
        {picture && <RingedPicture {...picture} />}
        <div class="grow">
          <h2>
            <bdi>{app}</bdi>
            {remote && ' (cloud app)'} asks to {deed} {control && <Quoted>{control}</Quoted>}
          </h2>
          <p class="soft">
            On <bdi class="strong">{site}</bdi>, in <bdi class="strong">{session}</bdi>
          </p>
          <Facts {...question} />
        </div>
      </div>
      <div class="answers">
        <small class="grow">{others > 0 && `${others} more waiting`}</small>
        <button onClick={answer('no')}>Don’t Allow</button>
        {rules.length > 0 && (
          <button
            disabled={isNew}
            title="Any app may then do this on this site, in this session"
            onClick={answer('always')}
          >
            Always Allow This Here
          </button>
        )}
        {inList && (
          <button disabled={isNew} title="All that this recipe does for the rest of its list" onClick={answer('run')}>
            Allow for This Run
          </button>
        )}
        <button class="primary" disabled={isNew} onClick={answer('allow')}>
          Allow
        </button>
      </div>
    </section>
  );
}
