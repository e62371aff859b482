import type { ComponentChildren, VNode } from 'preact';
import type { CallRow } from '#app/contract/activity.ts';
import { IconButton } from '#renderer/icon.tsx';
import { useQuery } from '../parts/use-query.ts';
import { run, state } from '../store.ts';
import { duration } from '../format.ts';

function BlockedHosts({ row, hosts }: { row: CallRow; hosts: string[] }): VNode {
  const { session = 'default', local_network_sites } = row;
  const stillBlocked = useQuery('hosts.keptOut', { session, hosts }, state.settings);
  return (
    <ul>
      {hosts.map((host) => (
        <li key={host}>
          {host}
          {stillBlocked?.includes(host) && (
            <button aria-label={`Allow ${host}`} onClick={() => run('settings.allowHost', { session, host })}>
              Allow
            </button>
          )}
          {stillBlocked?.includes(host) === false && !local_network_sites && (
            <span class="tag good">Your site lists allow it</span>
          )}
        </li>
      ))}
    </ul>
  );
}

function LocalNetworkSites({ sites }: { sites: string[] }): VNode {
  const allowed = state.settings.local_network_sites;
  return (
    <ul>
      {sites.map((site) => (
        <li key={site}>
          {site} tried to reach this computer or its network
          {allowed.includes(site) ? (
            <span class="tag good">Allowed from now on</span>
          ) : (
            <button
              aria-label={`Allow ${site} to reach this computer and its network`}
              onClick={() => run('settings.set', { key: 'local_network_sites', value: [...allowed, site] })}
            >
              Allow
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

export function CallDetails({
  row,
  onClose,
  children,
}: {
  row: CallRow;
  onClose: () => void;
  children?: ComponentChildren;
}): VNode {
  const args = Object.entries(row.arguments);
  const facts: [string, VNode | string | undefined][] = [
    [
      'App',
      <>
        <bdi>{row.app}</bdi>, {row.remote ? 'from the cloud (remote)' : 'on this computer (local)'}
      </>,
    ],
    ['Where', row.session && [row.session, row.site].filter(Boolean).join(' · ')],
    ['Did', row.did?.join('\n')],
    ['Outcome', <code>{row.outcome}</code>],
    ['Message', row.message],
    ['Blocked', row.blocked_hosts && <BlockedHosts key={row.id} row={row} hosts={row.blocked_hosts} />],
    ['Network', row.local_network_sites && <LocalNetworkSites sites={row.local_network_sites} />],
    [
      'Arguments',
      args.length === 0 ? (
        'None'
      ) : (
        <code>{args.map(([name, value]) => `${name}: ${[value].flat().join(', ')}`).join('\n')}</code>
      ),
    ],
  ];
  return (
    <section class="details" aria-label="The selected call" tabIndex={0}>
      <div class="section-head">
        <h2 class="line">{row.tool}</h2>
        <small class="grow">
          {new Date(row.time).toLocaleString()} · {duration(row.duration_ms)}
        </small>
        <IconButton icon="close" label="Close the details" onClick={onClose} />
      </div>
      <div class="details-body">
        <dl class="selectable">
          {facts.map(
            ([name, fact]) =>
              fact && (
                <div key={name}>
                  <dt>{name}</dt>
                  <dd>{fact}</dd>
                </div>
              ),
          )}
        </dl>
        {children}
      </div>
    </section>
  );
}
