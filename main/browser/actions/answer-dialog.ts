import type { Effects } from '#app/interfaces/page-actor.ts';
import { Failure } from '#app/base/failure.ts';
import { ignore, within } from '#app/base/async.ts';
import { NO_BASELINE } from '../reading/changes.ts';
import { notifyFrames } from '../reading/frame-calls.ts';
import { runAction } from './action.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';

const NAVIGATION_START_MS = 2000;

export function answerDialog(call: PageCall, accept: boolean, text: string | undefined): Promise<Effects> {
  const { tab } = call;
  const dialog = tab.dialogs.open;
  if (!dialog)
    throw (
      tab.obstacle ??
      new Failure(
        'no_dialog',
        'No dialog is open. Alerts are dismissed at once; a dialog drawn by the page is answered with web_click.',
      )
    );
  const isLeavePage = dialog.type === 'beforeunload';
  if (isLeavePage && !accept) {
    tab.dialogs.answer(false);
    tab.markShowing();
    return Promise.resolve({ notes: ['The page stays, with its unsaved work.'] });
  }
  if (dialog.navigates && !accept) {
    tab.dialogs.answer(false);
    return Promise.resolve({ notes: ['Nothing was sent, and the page stays.'] });
  }
  const retryNavigation = isLeavePage ? navigationRetrier(tab) : undefined;
  // A dialog that opened during loading has paused the rest of the load.
  const wasLoading = !isLeavePage && !dialog.navigates && tab.lost;
  const answer = async (): Promise<void> => {
    tab.dialogs.answer(accept, text);
    await retryNavigation?.();
    if (isLeavePage || (accept && dialog.navigates))
      await call.until(() => tab.navigation.attempt.starts > 0, NAVIGATION_START_MS);
    if (wasLoading)
      Object.assign(tab.navigation.attempt, {
        starts: 1,
        commits: 1,
        urls: [tab.url],
        serverUrls: [tab.navigation.documentUrl],
      });
  };
  return runAction(call, dialog.cause?.before ?? NO_BASELINE, {
    async ready() {
      if (tab.dialogs.open !== dialog)
        throw new Failure('no_dialog', 'That dialog has closed. web_read shows the page.');
    },
    describe: () => ({
      did: accept ? 'Accepted a dialog' : 'Dismissed a dialog',
      continuesDialog: accept,
      values: text === undefined ? [] : [text],
      ...(accept &&
        dialog.type === 'confirm' && {
          asks: {
            verbPhrase: 'accept the page’s question',
            facts: [{ name: 'The page asks', value: dialog.message }],
            always: JSON.stringify(dialog.message),
          },
        }),
    }),
    send: async (_, { input }) => input.commit('answer', answer, (answered) => answered),
  });
}

/**
 * Opens Perch's own "Send the form again?" dialog. Chromium's would never be shown by Electron, and would wait forever.
 */
export async function askToPostAgain({ tab }: PageCall): Promise<never> {
  // Unlike Electron's reload, the debugger's does not prompt.
  const reload = (): void => void tab.cdp.send('Page.reload', {}).catch(ignore);
  tab.dialogs.hold({
    type: 'confirm',
    message: 'Send the form again?',
    initialText: '',
    navigates: true,
    reply: (accept) => accept && tab.navigation.begin(reload),
  });
  throw new Failure(
    'dialog_open',
    'This page is the answer to a form, and reloading sends that form again. Nothing was sent yet. Call web_dialog: accept:true sends it again, accept:false keeps the page.',
    { dialog: tab.dialogs.summary },
  );
}

/** Returns a function that repeats the navigation that a leave-page dialog stopped, this time without the dialog. */
export function navigationRetrier(tab: Tab): () => Promise<void> {
  const { navigation, frames, cdp, dialogs } = tab;
  const {
    requested,
    attempt: { start },
  } = navigation;
  const url = requested?.url ?? navigation.attempt.urls[0];
  return async () => {
    // Wait for the page's cancellation to reach the browser process, or it would cancel the new attempt too.
    await within(NAVIGATION_START_MS, cdp.send('Runtime.evaluate', { expression: '0' }).catch(ignore));
    dialogs.mayLeave = true;
    if (requested?.posts && frames.main) notifyFrames(tab, [frames.main], 'resubmit()');
    else if (start && !requested) start();
    else
      cdp
        .send('Page.navigate', { url: url ?? tab.url, referrer: new URL('/', tab.url).href, transitionType: 'link' })
        .catch(ignore);
  };
}
