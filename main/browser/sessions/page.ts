import type { Page } from '../../../app/core/browser.ts';
import type { Navigation } from '../../../app/core/verdict.ts';
import { answerDialog, askToPostAgain } from '../actions/answer-dialog.ts';
import type { PageCall } from '../tab/page-call.ts';
import { evaluate } from '../actions/evaluate.ts';
import { load, navigate, travel } from '../loading/navigate.ts';
import { actorOf } from '../actions/actor.ts';
import { readerOf } from '../reading/reader.ts';
import { onPresentPage } from '../reading/reading.ts';
import { screenshot } from '../reading/screenshot.ts';
import { callSiteTool, siteTools } from '../actions/site-tools.ts';
import { save } from '../actions/saving.ts';
import type { Downloads } from '../profile/downloads.ts';
import { upload } from '../actions/upload.ts';

export interface Surroundings {
  downloads: Downloads;
  uploadFolders: string[];
  /** Lets the session take note of a sign-in wall, and add what it knows to the message. */
  consider(navigation: Navigation, requestedUrl: string): Navigation;
}

export function pageOf(call: PageCall, around: Surroundings): Page {
  const considered = async (going: Promise<Navigation>): Promise<Navigation> => {
    const navigation = await going;
    return around.consider(navigation, navigation.redirects[0] ?? navigation.url);
  };
  return {
    navigate: (url, timeoutMs) => considered(navigate(call, url, timeoutMs)),
    load: (url, until, timeoutMs) => load(call, url, until, timeoutMs),
    travel: (way) =>
      considered(way === 'reload' && call.tab.reposting.wouldPost ? askToPostAgain(call) : travel(call, way)),
    ...readerOf(call),
    screenshot: (...args) => onPresentPage(call, () => screenshot(call, ...args)),
    problems: () =>
      call.tab.traffic.problems.map(({ kind, text, at }) => ({
        kind,
        text: at < call.tab.traffic.documentAt ? `(an earlier page) ${text}` : text,
      })),
    ...actorOf(call),
    upload: (request) => upload(call, request, around.downloads, around.uploadFolders),
    save: (...args) => save(call, around.downloads, ...args),
    answerDialog: (...args) => answerDialog(call, ...args),
    evaluate: (js) => evaluate(call, js),
    siteTools: () => siteTools(call),
    callSiteTool: (...args) => callSiteTool(call, ...args),
  };
}
