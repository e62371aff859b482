import type { VNode } from 'preact';
import type { TabView } from '#app/contract/sessions.ts';
import { Icon, IconButton } from '#renderer/icon.tsx';
import { View } from '../parts/layout.tsx';
import { goTo, run } from '../store.ts';
import { shortAddress } from '../format.ts';
import { TabPicture } from './tab-picture.tsx';

const THUMBNAIL_INTERVAL_MS = 2000;
const LIVE_INTERVAL_MS = 150;

const titleOf = (tab: TabView): string => tab.title || 'Untitled page';

/** The app that is using the tab, and its status. */
function TabOwner({ tab }: { tab: TabView }): VNode {
  const status = tab.busy ? 'Working' : tab.attended ? 'Connected' : 'Disconnected';
  return (
    <span class="tab-user" title={`${tab.app}: ${status.toLowerCase()}`}>
      <span class={tab.busy ? 'dot busy' : tab.attended ? 'dot' : 'dot off'} role="img" aria-label={status} />
      <bdi class="line">{tab.app}</bdi>
      {tab.remote && (
        <span class="cloud" role="img" aria-label="in the cloud">
          <Icon name="cloud" />
        </span>
      )}
    </span>
  );
}

export function TabCard({ tab }: { tab: TabView }): VNode {
  const title = titleOf(tab);
  return (
    <li class="card tab">
      <button class="thumbnail" aria-label={`Watch ${title}`} onClick={() => goTo({ view: 'sessions', tab: tab.id })}>
        <TabPicture tab={tab} intervalMs={THUMBNAIL_INTERVAL_MS} alt="" />
      </button>
      <div class="tab-text">
        <h3 class="line" title={title}>
          <bdi>{title}</bdi>
        </h3>
        <small class="line" title={tab.url}>
          {shortAddress(tab.url)}
        </small>
      </div>
      <div class="tab-foot">
        <TabOwner tab={tab} />
        <button aria-label={`Take Over ${title}`} onClick={() => run('tabs.takeOver', { tab: tab.id })}>
          Take Over
        </button>
        <IconButton
          icon="close"
          label={`Close ${title}`}
          title="Close this tab"
          onClick={() => run('tabs.close', { tab: tab.id })}
        />
      </div>
    </li>
  );
}

/** One tab, large and live. It is only pictures, so nothing that the person does here reaches the page. */
export function WatchedTab({ tab }: { tab: TabView }): VNode {
  const back = (
    <button
      class="quiet"
      aria-label="Back to all sessions"
      ref={focusOnMount}
      onClick={() => goTo({ view: 'sessions' })}
      onKeyDown={(event) => event.key === 'Escape' && goTo({ view: 'sessions' })}
    >
      <Icon name="back" />
    </button>
  );
  const actions = (
    <>
      <button onClick={() => run('tabs.close', { tab: tab.id })}>Close Tab</button>
      <button class="primary" onClick={() => run('tabs.takeOver', { tab: tab.id })}>
        Take Over
      </button>
    </>
  );
  return (
    <View title={titleOf(tab)} before={back} actions={actions} fills>
      <div class="card watched">
        <div class="row">
          <span class="tag good">Live</span>
          <small class="line grow selectable">{shortAddress(tab.url)}</small>
          <TabOwner tab={tab} />
        </div>
        <TabPicture key={tab.id} tab={tab} intervalMs={LIVE_INTERVAL_MS} alt={`Live picture of ${titleOf(tab)}`} />
      </div>
    </View>
  );
}

/** Takes over the focus from the thumbnail that was clicked, which is no longer there. */
function focusOnMount(button: HTMLButtonElement | null): void {
  button?.focus();
}
