import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CallRow } from '../../../app/contract/activity.ts';
import { IconButton } from '../../icon.tsx';
import { fail, run, send, state } from '../store.ts';
import { duration } from '../wording.ts';

function BlockedHosts({ session, hosts }: { session: string; hosts: string[] }): VNode {
  const [keptOut, setKeptOut] = useState<string[]>();
  useEffect(
    () => void send('hosts.keptOut', { session, hosts }).then(setKeptOut, fail),
    [JSON.stringify(state.settings)],
  );
  return (
    <ul>
      {hosts.map((host) => (
        <li key={host}>
          {host}
          {keptOut?.includes(host) && (
            <button aria-label={`Allow ${host}`} onClick={() => run('settings.allowHost', { session, host })}>
              Allow
            </button>
          )}
          {keptOut?.includes(host) === false && <span class="tag good">Your site lists allow it</span>}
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
  const sent = Object.entries(row.arguments);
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
    [
      'Blocked',
      row.blocked_hosts && <BlockedHosts key={row.id} session={row.session ?? 'default'} hosts={row.blocked_hosts} />,
    ],
    [
      'Arguments',
      sent.length === 0 ? (
        'None'
      ) : (
        <code>{sent.map(([name, value]) => `${name}: ${[value].flat().join(', ')}`).join('\n')}</code>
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
      <div class="told">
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
