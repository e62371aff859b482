import { LIMITS } from '#app/contract/limits.ts';
import type { Page } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { answerDialog, askToPostAgain } from '../actions/answer-dialog.ts';
import { click } from '../actions/clicking.ts';
import type { PageCall } from '../tab/page-call.ts';
import { evaluate } from '../actions/evaluate.ts';
import { load, navigate, navigateHistory } from '../loading/navigate.ts';
import { preview } from '../actions/consent.ts';
import { drag } from '../actions/dragging.ts';
import { hover, scroll } from '../actions/pointer-actions.ts';
import { select } from '../actions/selecting.ts';
import { pressKeys, type } from '../actions/typing.ts';
import { stableSelectorOf } from '../actions/step-recorder.ts';
import { locate } from '../reading/targets.ts';
import { readerOf } from '../reading/reader.ts';
import { onCurrentDocument } from '../reading/reading.ts';
import { screenshot } from '../reading/screenshot.ts';
import { callSiteTool, siteTools } from '../actions/site-tools.ts';
import { save } from '../actions/saving.ts';
import type { Downloads } from '../profile/downloads.ts';
import type { Tab } from '../tab/tab.ts';
import type { NavigationRequest } from './sign-in/automatic.ts';
import { upload } from '../actions/upload.ts';

interface PageContext {
  /** All of the caller's tabs in the session. */
  tabs: Tab[];
  downloads: Downloads;
  uploadFolders: string[];
  /** Lets the session record a sign-in wall, and add advice to the message. */
  afterNavigation(this: void, navigation: Navigation): Navigation;
  /** Navigates, signing in on the way if the session remembers the password. */
  open(request: Pick<NavigationRequest, 'url' | 'first' | 'again'>): Promise<Navigation>;
}

/**
 * Refuses a script while a secret that the user typed is in its reach, which includes its page's popups and opener.
 * Filtering the result would not do, since a script can encode what it reads. Otherwise marks those tabs as scripted.
 */
function permitScript(tab: Tab, tabs: Tab[]): void {
  const first = (each: Tab): Tab => (each.opener ? first(each.opener) : each);
  const reached = tabs.filter((each) => first(each) === first(tab));
  const holder = reached.find(({ secrets }) => secrets.holdsUserSecret);
  if (holder)
    throw new Failure(
      'not_permitted',
      `No script runs while ${holder === tab ? 'the page' : `tab ${holder.name}`} holds a password, code or card number that the user typed. The other tools work; scripts do again once that page has been left or reloaded.`,
    );
  for (const { secrets } of reached) secrets.scripted = true;
}

/** Builds the `Page` that tools use, by binding the reading and action functions to one call. */
export function pageOf(call: PageCall, context: PageContext): Page {
  const { downloads, afterNavigation } = context;
  /** A navigation counts as an action: the old page may write as it unloads, and the new one as it loads. */
  const asAction = (start: () => Promise<Navigation>): Promise<Navigation> => {
    call.beginAction('navigation');
    return start();
  };
  const open = (url: URL, start: () => Promise<Navigation>): Promise<Navigation> =>
    context.open({ url, first: () => asAction(start), again: start });
  return {
    navigate: (url, timeoutMs) => open(url, () => navigate(call, url, timeoutMs)).then(afterNavigation),
    load: (url, until, timeoutMs) => open(url, () => load(call, url, until, timeoutMs)),
    navigateHistory(way) {
      const first = (): Promise<Navigation> => asAction(() => navigateHistory(call, way));
      if (way !== 'reload') return first().then(afterNavigation);
      if (call.tab.reposting.wouldPost) return asAction(() => askToPostAgain(call)).then(afterNavigation);
      return context.open({ first, again: (url) => navigate(call, url, LIMITS.callMs) }).then(afterNavigation);
    },
    ...readerOf(call),
    screenshot: (...args) => onCurrentDocument(call, () => screenshot(call, ...args)),
    problems: () =>
      call.tab.traffic.problems.map(({ kind, text, at }) => ({
        kind,
        text: at < call.tab.traffic.documentAt ? `(an earlier page) ${text}` : text,
      })),
    stableSelectors: async (selector, purpose) => stableSelectorOf(call, await locate(call, selector), purpose),
    async saveText(name, text) {
      const { download, saved } = downloads.save(call.tab, name, async () => Buffer.from(text));
      await saved;
      call.tab.notes.downloads.delete(download);
      return download;
    },
    preview: (selector) => preview(call, selector),
    click: (...args) => click(call, ...args),
    type: (...args) => type(call, ...args),
    select: (...args) => select(call, ...args),
    press: (...args) => pressKeys(call, ...args),
    hover: (...args) => hover(call, ...args),
    drag: (...args) => drag(call, ...args),
    scroll: (...args) => scroll(call, ...args),
    upload: (request) => upload(call, request, downloads, context.uploadFolders),
    save: (...args) => save(call, downloads, ...args),
    answerDialog: (...args) => answerDialog(call, ...args),
    evaluate: async (js) => {
      permitScript(call.tab, context.tabs);
      return evaluate(call, js);
    },
    siteTools: () => siteTools(call),
    callSiteTool: (...args) => callSiteTool(call, ...args),
  };
}
