import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import type { Allowlist } from '../../../app/contract/settings.ts';
import { SwitchRow } from '../parts/layout.tsx';
import { run } from '../store.ts';
import { ListField, splitHosts } from './list-field.tsx';

/** The global allowlist or, with `session`, that session's. */
export function SiteList({ setting, list, session }: { setting: string; list: Allowlist; session?: string }): VNode {
  // Switching off and on again must not cost the list.
  const lastList = useRef<string[]>([]);
  if (list) lastList.current = list;

  const scope = session === undefined ? '' : ` in ${session}`;
  const note =
    list === null ? (
      `Off: ${session === undefined ? 'apps can open any site' : 'this session has no list of its own'}.`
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
        on={list !== null}
        onChange={(on) => run('settings.set', { key: setting, value: on ? lastList.current : null })}
      />
      {list && (
        <ListField
          setting={setting}
          entries={list}
          label={`Site to allow${scope}`}
          placeholder="example.com"
          split={splitHosts}
        />
      )}
    </div>
  );
}
