import type { VNode } from 'preact';
import { cronInWords } from '#app/contract/cadence.ts';
import type { ScheduleView } from '#app/contract/schedules.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { Section } from '../parts/layout.tsx';
import { run, send, state } from '../store.ts';
import { dayAndTime } from '../format.ts';
import { openPage } from './pages.tsx';

const WAITS = { sign_in: 'Waits for your sign-in', approval: 'Waits for your approval' };

function ScheduleRow(schedule: ScheduleView): VNode {
  const { session, name, cron, timezone, next, last, waits, isRunning } = schedule;
  const lastWords = last && `Last: ${dayAndTime(last.at)}${last.due ? ', late' : ''}. ${last.says}`;
  return (
    <div class="row" role="group" aria-label={`Schedule of ${name}`}>
      <div class="grow">
        <div class="row-title">
          <bdi class="line">{name}</bdi>
          <span class="tag line">{session}</span>
          {isRunning ? <span class="tag">Running…</span> : waits && <span class="tag warning">{WAITS[waits]}</span>}
        </div>
        <small>
          {cronInWords(cron, timezone)}.{next && ` Next: ${dayAndTime(next)}.`}
        </small>
        {last && <small class={last.ok ? 'selectable' : 'caution selectable'}>{lastWords}</small>}
      </div>
      {last?.run && <button onClick={() => openPage(schedule, { run: last.run ?? '' })}>Last Run</button>}
      <button disabled={isRunning} onClick={() => run('schedules.runNow', { session, name })}>
        Run Now
      </button>
      <button onClick={() => openPage(schedule, 'schedule')}>{waits === 'approval' ? 'Review…' : 'Edit…'}</button>
      <ConfirmButton
        label="Remove…"
        title={`Stop running “${name}” by itself?`}
        verb="Remove Schedule"
        onConfirm={() => send('schedules.remove', { session, name })}
      >
        The recipe and its runs are kept.
      </ConfirmButton>
    </div>
  );
}

export function Schedules(): VNode | null {
  if (state.schedules.length === 0) return null;
  return (
    <Section title="Scheduled">
      <div class="card">
        {state.schedules.map((schedule) => (
          <ScheduleRow key={`${schedule.session}/${schedule.name}`} {...schedule} />
        ))}
      </div>
    </Section>
  );
}
