import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { splitHosts } from '#app/contract/host-list.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import type { Allowlist } from '#app/contract/settings.ts';
import { Row, SwitchRow } from '../parts/layout.tsx';
import { showError, send, state } from '../store.ts';
import { ListField } from './list-field.tsx';

/** Lists that are not applied yet, by setting. They are kept here so that they survive a change of view. */
const drafts = new Map<string, string[] | undefined>();

function openHosts(session: string | undefined): string[] {
  const hosts = state.sessions
    .filter(({ name }) => session === undefined || sessionKey(name) === sessionKey(session))
    .flatMap(({ tabs }) => tabs.map(({ url }) => URL.parse(url)?.hostname ?? ''));
  return [...new Set(hosts)].filter(Boolean);
}

/** The global allowlist or, with `session`, that session's. */
export function SiteList({ setting, list, session }: { setting: string; list: Allowlist; session?: string }): VNode {
  // Applying a list closes the tabs at other sites, so a new list starts as a draft.
  const [draft, showDraft] = useState(drafts.get(setting));
  const setDraft = (sites: string[] | undefined): void => {
    drafts.set(setting, sites);
    showDraft(sites);
  };
  const apply = (value: Allowlist): Promise<void> =>
    send('settings.set', { key: setting, value }).then(() => setDraft(undefined));
  const updateDraft = async (value: string[]): Promise<void> =>
    setDraft((await send('settings.check', { key: setting, value })) as string[]);

  /** Restores the previous list if it covers every open tab. Otherwise starts a draft that includes their hosts. */
  async function turnOn(): Promise<void> {
    const previous = await send('settings.liftedList', { key: setting });
    const isListed = (host: string): boolean =>
      previous.some((entry) => entry === host || (entry.startsWith('*.') && `.${host}`.endsWith(entry.slice(1))));
    const unlisted = openHosts(session).filter((host) => !isListed(host));
    await (previous.length > 0 && unlisted.length === 0 ? apply(previous) : updateDraft([...previous, ...unlisted]));
  }

  const entries = list ?? draft;
  const scope = session === undefined ? '' : ` in ${session}`;
  const note = !entries ? (
    `Off: ${session === undefined ? 'apps can open any site' : 'this session has no list of its own'}.`
  ) : !list ? (
    <span class="caution">Not in force yet. List the sites, then apply.</span>
  ) : list.length === 0 ? (
    <span class="caution">The list is empty, so every site is blocked.</span>
  ) : (
    'Every other site is blocked. Write *.example.com to include its subdomains.'
  );
  return (
    <div>
      <SwitchRow
        title="Allow only listed sites"
        note={note}
        session={session}
        on={entries !== undefined}
        onChange={(on) => void (on ? turnOn() : apply(null)).catch(showError)}
      />
      {entries && (
        <ListField
          setting={setting}
          entries={entries}
          label={`Site to allow${scope}`}
          placeholder="example.com"
          split={splitHosts}
          save={list ? undefined : updateDraft}
        />
      )}
      {!list && draft && (
        <Row title="Tabs at other sites will close" note="A page with a live connection may be loaded again.">
          <button
            class="primary"
            aria-label={`Apply the list${scope}`}
            disabled={draft.length === 0}
            onClick={() => void apply(draft).catch(showError)}
          >
            Apply
          </button>
        </Row>
      )}
    </div>
  );
}
