import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Alert } from '#app/contract/lists.ts';
import { routeOf } from '#app/contract/recipe-pages.ts';
import type { HandOverView } from '#app/contract/sessions.ts';
import { goTo, route, run, state } from '../store.ts';
import { Icon, type IconName } from '#renderer/icon.tsx';
import { dayAndTime } from '../format.ts';

function Banner(props: { icon: IconName; text: ComponentChildren; children?: ComponentChildren }): VNode {
  return (
    <div class="banner">
      <Icon name={props.icon} />
      <span class="grow selectable">{props.text}</span>
      {props.children}
    </div>
  );
}

function Name({ children }: { children: string }): VNode {
  return <bdi class="strong">{children}</bdi>;
}

function HandOver({ id, kind, app, site, session }: HandOverView): VNode {
  const doing = {
    login: app ? 'needs you to sign in to' : 'You are signing in to',
    show: 'needs your help on',
    'take-over': 'You have control of',
  }[kind];
  const text = (
    <>
      {app && kind !== 'take-over' && <Name>{app}</Name>} {doing} <Name>{site}</Name> in <Name>{session}</Name>.
    </>
  );
  return (
    <Banner icon="person" text={text}>
      <button onClick={() => run('handOver.show', { id })}>Show Window</button>
      {kind === 'take-over' && (
        <button class="primary" onClick={() => run('handOver.handBack', { id })}>
          Hand Back
        </button>
      )}
    </Banner>
  );
}

function ChoreAlert(alert: Alert): VNode | null {
  const { id, at, session, text, detail, sign_in } = alert;
  // The run's own page already shows this.
  if (route.recipe?.page === 'run' && route.recipe.run === alert.run && !sign_in) return null;
  const words = (
    <>
      <Name>{text}</Name>{' '}
      <small>
        {dayAndTime(at)}. {detail}
      </small>
    </>
  );
  return (
    <Banner icon="warning" text={words}>
      <button onClick={() => run('alerts.dismiss', { id })}>Dismiss</button>
      {sign_in ? (
        <button class="primary" onClick={() => run('sessions.login', { session, url: sign_in })}>
          Sign In…
        </button>
      ) : (
        <button class="primary" onClick={() => goTo(routeOf(alert))}>
          {alert.run ? 'See Rows' : 'Review…'}
        </button>
      )}
    </Banner>
  );
}

/** The panel's `localStorage` is in memory, so a dismissal lasts until Perch quits, like the notice itself. */
function Notice({ text }: { text: string }): VNode | null {
  const [dismissed, setDismissed] = useState(localStorage.getItem(text) !== null);
  const dismiss = (): void => {
    localStorage.setItem(text, 'dismissed');
    setDismissed(true);
  };
  if (dismissed) return null;
  return (
    <Banner icon="warning" text={text}>
      <button onClick={dismiss}>Dismiss</button>
    </Banner>
  );
}

/** Everything that needs the person's attention, shown above every view. */
export function Banners({ withConsents }: { withConsents: boolean }): VNode {
  return (
    <div class="banners" aria-live="polite">
      {state.status.paused && <Banner icon="pause" text="Perch is paused. No app can use it until you resume." />}
      {state.handOvers.map((handOver) => (
        <HandOver key={handOver.id} {...handOver} />
      ))}
      {state.alerts.map((alert) => (
        <ChoreAlert key={alert.id} {...alert} />
      ))}
      {withConsents &&
        state.connector.consents.map(({ id, app }) => (
          <Banner
            key={id}
            icon="cloud"
            text={
              <>
                <Name>{app}</Name> asks to connect from the cloud.
              </>
            }
          >
            <button class="primary" onClick={() => goTo({ view: 'apps' })}>
              Review…
            </button>
          </Banner>
        ))}
      {[...new Set(state.status.notices)].map((notice) => (
        <Notice key={notice} text={notice} />
      ))}
    </div>
  );
}
