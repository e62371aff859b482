import { BODY_READ_BINDING, type Activity, type LoadingApi, type Probe } from '#app/contract/page-loading.ts';
import { answer, report } from '../dom/channel.ts';
import { watchInput } from '../dom/last-input.ts';
import { activity, activityAfterFrame, catchUpAfterLoad, watchDownloads } from './activity.ts';
import { watchClocks } from './clocks.ts';
import { judgeContent } from './content.ts';
import { showsSignIn } from '../structure/sign-in.ts';
import { withVisibilityCache } from '../tree/visibility.ts';

let askedForPasskey = false;

export const loadingApi: LoadingApi = {
  activity: (afterFrame) => (afterFrame ? activityAfterFrame() : activity()),
  probe: (afterFrame) => (afterFrame ? activityAfterFrame().then(withContent) : withContent(activity())),
  showsSignIn,
  askedForPasskey: () => askedForPasskey,
};

function withContent(state: Activity): Probe {
  return {
    ...state,
    ...withVisibilityCache(undefined, judgeContent),
    url: location.href,
    parsed: document.readyState !== 'loading',
    hasPassword: document.querySelector('input[type=password]') !== null,
    inert: !document.querySelector('script, iframe, frame, [onload]'),
  };
}

export function startLoading(): void {
  watchDownloads();
  watchClocks();
  catchUpAfterLoad();
  watchInput();
  answer('passkey', () => {
    askedForPasskey = true;
    return null;
  });
  answer('body-read', (url) => {
    report(BODY_READ_BINDING, url);
    return null;
  });
}
