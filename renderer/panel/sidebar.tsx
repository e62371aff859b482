import type { VNode } from 'preact';
import type { ViewName } from '#app/contract/panel.ts';
import { Bird, Icon } from '../icon.tsx';
import { goTo, run, state } from './store.ts';
import { countOf } from './format.ts';

const TITLES: Record<ViewName, string> = {
  sessions: 'Sessions',
  logins: 'Logins',
  recipes: 'Recipes',
  activity: 'Activity',
  apps: 'Apps',
  settings: 'Settings',
};

export const VIEWS = Object.keys(TITLES) as ViewName[];

export function Sidebar({ current }: { current: ViewName }): VNode {
  const { paused } = state.status;
  const working = state.sessions.some(({ tabs }) => tabs.some(({ busy }) => busy));
  const waiting: Partial<Record<ViewName, number>> = {
    logins: state.sessions.flatMap(({ logins }) => logins).filter(({ expired }) => expired).length,
    recipes: state.alerts.length,
    apps: state.permissions.approvals.length + state.connector.consents.length,
  };

  return (
    <aside class="sidebar" aria-label="Perch">
      <div class="brand">
        <Bird /> Perch
      </div>
      <nav aria-label="Views">
        {VIEWS.map((view) => (
          <button key={view} aria-current={view === current ? 'page' : undefined} onClick={() => goTo({ view })}>
            <Icon name={view} />
            {TITLES[view]}
            {Boolean(waiting[view]) && (
              <span class="count">
                {waiting[view]}
                <span class="unseen"> waiting for you</span>
              </span>
            )}
          </button>
        ))}
      </nav>
      <div class="sidebar-status">
        <div>
          <strong>
            <span class={paused ? 'dot warning' : 'dot'} />
            {paused ? 'Paused' : working ? 'Working' : 'Ready'}
          </strong>
          <small>
            {state.connected.length > 0 ? `${countOf(state.connected.length, 'app')} connected` : 'No app connected'}
          </small>
        </div>
        <button class={paused ? 'primary' : undefined} onClick={() => run('pause.set', { paused: !paused })}>
          <Icon name={paused ? 'resume' : 'pause'} />
          {paused ? 'Resume' : 'Pause'}
        </button>
      </div>
    </aside>
  );
}
