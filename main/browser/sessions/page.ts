import { LIMITS } from '#app/contract/limits.ts';
import type { Page } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { answerDialog, askToPostAgain } from '../actions/answer-dialog.ts';
import { click } from '../actions/clicking.ts';
import type { PageCall } from '../tab/page-call.ts';
import { evaluate } from '../actions/evaluate.ts';
import { load, navigate, travel } from '../loading/navigate.ts';
import { preview } from '../actions/consent.ts';
import { drag } from '../actions/dragging.ts';
import { hover, scroll } from '../actions/pointer-actions.ts';
import { select } from '../actions/selecting.ts';
import { pressKeys, type } from '../actions/typing.ts';
import { lastingOf } from '../actions/step-recorder.ts';
import { locate } from '../reading/targets.ts';
import { readerOf } from '../reading/reader.ts';
import { onPresentPage } from '../reading/reading.ts';
import { screenshot } from '../reading/screenshot.ts';
import { callSiteTool, siteTools } from '../actions/site-tools.ts';
import { save } from '../actions/saving.ts';
import type { Downloads } from '../profile/downloads.ts';
import type { Tab } from '../tab/tab.ts';
import type { Opening } from './sign-in/automatic.ts';
import { upload } from '../actions/upload.ts';

export interface Surroundings {
  /** The caller's. */
  tabs: Tab[];
  downloads: Downloads;
  uploadFolders: string[];
  /** Lets the session take note of a sign-in wall, and add what it knows to the message. */
  consider(navigation: Navigation, requestedUrl: string): Navigation;
  /** Makes a navigation, past a sign-in wall if the session remembers its password. */
  open(opening: Pick<Opening, 'url' | 'first' | 'again'>): Promise<Navigation>;
}

/** A script can encode what it reads, so no filter on its value would do. It also reaches its page's popups and opener. */
function admitScript(tab: Tab, tabs: Tab[]): void {
  const first = (each: Tab): Tab => (each.opener ? first(each.opener) : each);
  const reached = tabs.filter((each) => first(each) === first(tab));
  const holder = reached.find(({ secrets }) => secrets.holdsPersons);
  if (holder)
    throw new Failure(
      'not_permitted',
      `No script runs while ${holder === tab ? 'the page' : `tab ${holder.name}`} holds a password, code or card number that the user typed. The other tools work; scripts do again once that page has been left or reloaded.`,
    );
  for (const { secrets } of reached) secrets.scripted = true;
}

export function pageOf(call: PageCall, around: Surroundings): Page {
  /** A navigation is an action too: the old page may save as it goes, and the new one may send as it loads. */
  const go = (start: () => Promise<Navigation>): Promise<Navigation> => {
    call.begin(false);
    return start();
  };
  const open = (url: URL, start: () => Promise<Navigation>): Promise<Navigation> =>
    around.open({ url, first: () => go(start), again: start });
  const considered = async (arriving: Promise<Navigation>): Promise<Navigation> => {
    const navigation = await arriving;
    return around.consider(navigation, navigation.redirects[0] ?? navigation.url);
  };
  return {
    navigate: (url, timeoutMs) => considered(open(url, () => navigate(call, url, timeoutMs))),
    load: (url, until, timeoutMs) => open(url, () => load(call, url, until, timeoutMs)),
    travel(way) {
      const first = (): Promise<Navigation> => go(() => travel(call, way));
      if (way !== 'reload') return considered(first());
      if (call.tab.reposting.wouldPost) return considered(go(() => askToPostAgain(call)));
      return considered(around.open({ first, again: (url) => navigate(call, url, LIMITS.callMs) }));
    },
    ...readerOf(call),
    screenshot: (...args) => onPresentPage(call, () => screenshot(call, ...args)),
    problems: () =>
      call.tab.traffic.problems.map(({ kind, text, at }) => ({
        kind,
        text: at < call.tab.traffic.documentAt ? `(an earlier page) ${text}` : text,
      })),
    lasting: async (selector, purpose) => lastingOf(call, await locate(call, selector), purpose),
    async saveText(name, text) {
      const { download, saved } = around.downloads.save(call.tab, name, async () => Buffer.from(text));
      await saved;
      call.tab.news.downloads.delete(download);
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
    upload: (request) => upload(call, request, around.downloads, around.uploadFolders),
    save: (...args) => save(call, around.downloads, ...args),
    answerDialog: (...args) => answerDialog(call, ...args),
    evaluate: async (js) => {
      admitScript(call.tab, around.tabs);
      return evaluate(call, js);
    },
    siteTools: () => siteTools(call),
    callSiteTool: (...args) => callSiteTool(call, ...args),
  };
}
