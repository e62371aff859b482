import type { ComponentChildren, VNode } from 'preact';
import { questionsOf } from '#app/contract/questions.ts';
import { state } from '../store.ts';
import { Banners } from './banners.tsx';
import { QuestionCard } from './change-question.tsx';
import { Icon, type IconName } from '#renderer/icon.tsx';

interface Titled {
  title: string;
  /** Buttons, to the right of the title. */
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** A whole view. With `fills`, its content takes the window's height and does its own scrolling. */
export function View({
  title,
  before,
  actions,
  fills,
  showsConsents,
  children,
}: Titled & { before?: ComponentChildren; fills?: boolean; showsConsents?: boolean }): VNode {
  const [question, ...others] = questionsOf(state.permissions);
  return (
    <>
      <div class="view-head">
        {before}
        <h1 class="line">
          <bdi>{title}</bdi>
        </h1>
        {actions}
      </div>
      {question && <QuestionCard key={question.id} question={question} others={others.length} />}
      <Banners withConsents={!showsConsents} />
      <div class={fills ? 'view-body fills' : 'view-body'}>{children}</div>
    </>
  );
}

export function Section({ title, note, actions, children }: Titled & { note?: ComponentChildren }): VNode {
  return (
    <section>
      <div class="section-head">
        <div class="grow">
          <h2 class="line">
            <bdi>{title}</bdi>
          </h2>
          {note && <small>{note}</small>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

interface RowProps {
  lead?: ComponentChildren;
  title: ComponentChildren;
  note?: ComponentChildren;
  children?: ComponentChildren;
}

/** One line of a card: what it is on the left, and its controls on the right. */
export function Row({ lead, title, note, children }: RowProps): VNode {
  return (
    <div class="row">
      {lead}
      <div class="grow">
        <div class="row-title">{title}</div>
        {note && <small>{note}</small>}
      </div>
      {children}
    </div>
  );
}

export function Empty({ icon, title, actions, children }: Titled & { icon: IconName }): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
      {actions}
    </div>
  );
}

/** A row that starts with a coloured initial. A site's real icon would need a network request. */
export function NamedRow({
  name,
  tag,
  ...row
}: { name: string; tag?: ComponentChildren } & Omit<RowProps, 'title'>): VNode {
  const hue = Array.from(name).reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  const monogram = (
    <span class="monogram" style={{ '--hue': String(hue) }} aria-hidden="true">
      {/[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase()}
    </span>
  );
  return <Row lead={monogram} title={[<bdi class="line">{name}</bdi>, tag]} {...row} />;
}

export function SwitchRow(props: {
  title: string;
  note: ComponentChildren;
  /** Added to the accessible name, when each session has such a switch. */
  session?: string;
  on: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => void;
}): VNode {
  return (
    <Row title={props.title} note={props.note}>
      <button
        type="button"
        role="switch"
        aria-label={props.session === undefined ? props.title : `${props.title} in ${props.session}`}
        aria-checked={props.on}
        disabled={props.disabled}
        onClick={() => props.onChange(!props.on)}
      />
    </Row>
  );
}
