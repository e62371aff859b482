import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { loginName } from '#app/contract/login-name.ts';
import type { SessionView } from '#app/contract/sessions.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Icon } from '#renderer/icon.tsx';
import { Empty, NamedRow, Section, View } from '../parts/layout.tsx';
import { AskBeforeChangesSwitch } from '../settings/change-settings.tsx';
import { run, send, state } from '../store.ts';
import { ago, countOf } from '../format.ts';
import { sortedByName } from './by-name.ts';
import { DeleteSession } from './delete-session.tsx';
import { SessionFiles } from './session-files.tsx';
import { TabCard, WatchedTab } from './tab-card.tsx';
import { Welcome } from './welcome.tsx';

function loginSummary({ logins }: SessionView): string {
  const sites = logins.map(loginName);
  if (sites.length === 0) return 'No saved logins';
  const more = sites.length > 3 ? ` and ${sites.length - 3} more` : '';
  return `Signed in to ${sites.slice(0, 3).join(', ')}${more}`;
}

function OpenSession({ session }: { session: SessionView }): VNode {
  const { name, tabs } = session;
  const actions = (
    <>
      <button aria-label={`Close All tabs of ${name}`} onClick={() => run('sessions.close', { session: name })}>
        Close All
      </button>
      <DeleteSession session={name} />
    </>
  );
  return (
    <Section title={name} note={`${countOf(tabs.length, 'tab')} · ${loginSummary(session)}`} actions={actions}>
      <ul class="tabs">
        {tabs.map((tab) => (
          <TabCard key={tab.id} tab={tab} />
        ))}
      </ul>
      <div class="card">
        <AskBeforeChangesSwitch session={name} />
      </div>
    </Section>
  );
}

export function SessionsView({ watchedTab }: { watchedTab?: string }): VNode {
  const [naming, setNaming] = useState(false);
  const watched = state.sessions.flatMap(({ tabs }) => tabs).find(({ id }) => id === watchedTab);
  if (watched) return <WatchedTab tab={watched} />;

  const sessions = sortedByName(state.sessions);
  const open = sessions.filter(({ tabs }) => tabs.length > 0);
  const unused = sessions.filter(({ tabs }) => tabs.length === 0);
  const create = (
    <button onClick={() => setNaming(true)}>
      <Icon name="add" /> New Session…
    </button>
  );
  return (
    <View title="Sessions" actions={create}>
      {sessions.length === 0 && <Welcome />}
      {open.map((session) => (
        <OpenSession key={session.name} session={session} />
      ))}
      {sessions.length > 0 && open.length === 0 && (
        <Empty icon="sessions" title="Nothing is open">
          When an AI app opens a page, it appears here. You can watch it, take over or close it.
        </Empty>
      )}
      {unused.length > 0 && (
        <Section title="Not in use">
          {unused.map((session) => (
            <div key={session.name} class="card">
              <NamedRow name={session.name} note={`${loginSummary(session)} · Used ${ago(session.last_used)}`}>
                <DeleteSession session={session.name} />
              </NamedRow>
              <AskBeforeChangesSwitch session={session.name} />
            </div>
          ))}
        </Section>
      )}
      {sessions.map(({ name }) => (
        <SessionFiles key={name} session={name} />
      ))}
      {naming && (
        <Dialog
          title="New Session"
          verb="Create"
          onSubmit={(typed) => send('sessions.create', { session: typed('session') })}
          onClose={() => setNaming(false)}
        >
          <p>A session is a browser of its own, with its own logins. Use one for work and one for home, say.</p>
          <label>
            Name
            <input name="session" placeholder="work" required />
          </label>
        </Dialog>
      )}
    </View>
  );
}
