import type { Page } from '../../../app/core/browser.ts';
import type { Navigation } from '../../../app/core/verdict.ts';
import { answerDialog } from '../actions/answer-dialog.ts';
import type { PageCall } from '../tab/page-call.ts';
import { evaluate } from '../actions/evaluate.ts';
import { load, navigate, travel } from '../loading/navigate.ts';
import { click, drag, hover, scroll } from '../actions/pointer-actions.ts';
import { extract, find, onPresentPage, read, waitFor } from '../reading/reading.ts';
import { screenshot } from '../reading/screenshot.ts';
import { select } from '../actions/selecting.ts';
import { pressKeys, type } from '../actions/typing.ts';
import { upload } from '../actions/upload.ts';

export interface Surroundings {
  uploadFolders(): [string, ...string[]];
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
    travel: (way) => considered(travel(call, way)),
    read: (...args) => onPresentPage(call, () => read(call, ...args)),
    find: (...args) => onPresentPage(call, () => find(call, ...args)),
    extract: (...args) => onPresentPage(call, () => extract(call, ...args)),
    screenshot: (...args) => onPresentPage(call, () => screenshot(call, ...args)),
    waitFor: (wait) => waitFor(call, wait),
    problems: () =>
      call.tab.traffic.problems.map(({ kind, text, at }) => ({
        kind,
        text: at < call.tab.traffic.documentAt ? `(an earlier page) ${text}` : text,
      })),
    click: (...args) => click(call, ...args),
    type: (...args) => type(call, ...args),
    select: (...args) => select(call, ...args),
    press: (...args) => pressKeys(call, ...args),
    hover: (...args) => hover(call, ...args),
    drag: (...args) => drag(call, ...args),
    scroll: (...args) => scroll(call, ...args),
    upload: (...args) => upload(call, ...args, around.uploadFolders()),
    answerDialog: (...args) => answerDialog(call, ...args),
    evaluate: (js) => evaluate(call, js),
  };
}
