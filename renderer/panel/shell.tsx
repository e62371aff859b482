import type { VNode } from 'preact';
import type { Route } from '#app/contract/panel.ts';
import { ActivityView } from './activity/activity-view.tsx';
import { AppsView } from './apps/apps-view.tsx';
import { Icon, IconButton } from '../icon.tsx';
import { RecipesView } from './recipes/recipes-view.tsx';
import { LoginsView } from './sessions/logins-view.tsx';
import { SessionsView } from './sessions/sessions-view.tsx';
import { SettingsView } from './settings/settings-view.tsx';
import { Sidebar } from './sidebar.tsx';
import { route, showToast, toast } from './store.ts';

function viewAt({ view, tab, part, recipe }: Route): VNode {
  return {
    sessions: <SessionsView watchedTab={tab} />,
    logins: <LoginsView />,
    recipes: <RecipesView at={recipe} />,
    activity: <ActivityView />,
    apps: <AppsView />,
    settings: <SettingsView part={part} />,
  }[view];
}

export function Shell(): VNode {
  return (
    <>
      <Sidebar current={route.view} />
      <main>
        {viewAt(route)}
        <div class="toasts" role="status">
          {toast && (
            <div class={toast.failed ? 'toast failed' : 'toast'}>
              <Icon name={toast.failed ? 'warning' : 'check'} />
              <span class="selectable">{toast.text}</span>
              <IconButton icon="close" label="Dismiss" onClick={() => showToast(undefined)} />
            </div>
          )}
        </div>
      </main>
    </>
  );
}
