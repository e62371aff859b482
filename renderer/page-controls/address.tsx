import type { ComponentChildren, JSX } from 'preact';
import type { BarState } from '#app/contract/hand-over.ts';
import { Icon, IconButton } from '../icon.tsx';
import { bar } from './bridge.ts';

type Props = Pick<BarState, 'origin' | 'secure' | 'canGoBack'> & { children?: ComponentChildren };

/** Back, Reload and the page's origin, followed by any further controls. */
export function AddressRow({ origin, secure, canGoBack, children }: Props): JSX.Element {
  return (
    <div class="address">
      <IconButton icon="back" label="Back" disabled={!canGoBack} onClick={() => bar.send({ do: 'back' })} />
      <IconButton icon="reload" label="Reload" onClick={() => bar.send({ do: 'reload' })} />
      <p class={secure ? 'origin' : 'origin insecure'}>
        <Icon name={secure ? 'lock' : 'insecure'} />
        <span class="security">{secure ? 'Secure' : 'Not secure'}</span>
        <span class="host">
          <bdi>{origin}</bdi>
        </span>
      </p>
      {children}
    </div>
  );
}

/** Offers to add a host to the allowlist. `lead` is the sentence up to the host's name. */
export function BlockedHostRow({ host, lead }: { host: string; lead: string }): JSX.Element {
  return (
    <div class="row warning">
      <p class="words">
        {lead} <b>{host}</b>.
      </p>
      <button aria-label={`Allow ${host}`} onClick={() => bar.send({ do: 'allow', host })}>
        Allow
      </button>
    </div>
  );
}
