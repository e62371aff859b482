/** `web_wait_for`. */
import type { Wait } from '#app/interfaces/page-reader.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { BUSY_FRAME, inEachFrame, mainFrame } from '../tab/frame-tree.ts';
import { reveal } from '../tab/debugger-scan.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { pdfText } from './pdf.ts';
import { isBlank, requirePage } from './reading.ts';
import { selectorLabel, locateAll, splitAtRef } from './targets.ts';

const WAIT_POLL_MS = 50;
const MIN_CHECK_MS = 250;

export async function waitFor(call: PageCall, wait: Wait): Promise<{ url: string; waited_ms: number }> {
  const { tab } = call;
  const start = performance.now();
  const left = (): number => start + wait.timeoutMs - performance.now();
  if (!isBlank(tab) && tab.navigation.pendingUrl === undefined) await requirePage(call);
  let isUnsure = false;
  do {
    const unread = new Set<string>();
    const present =
      tab.frames.main && (await call.unlessNavigating(isPresent(call, wait, unread), Math.max(left(), MIN_CHECK_MS)));
    // A busy frame's content is unknown, so it cannot prove that something has gone.
    isUnsure = present === undefined || (!present && unread.has(BUSY_FRAME));
    if (present === wait.visible && !isUnsure)
      return { url: tab.url, waited_ms: Math.round(performance.now() - start) };
    await call.nextEvent(Math.min(left(), WAIT_POLL_MS));
    await call.until(() => tab.navigation.pendingUrl === undefined, left());
  } while (left() > 0);
  const what = [
    wait.selector && selectorLabel(wait.selector),
    wait.text && `the text ${quote(wait.text)}`,
    wait.url && `the address ${quote(wait.url)}`,
  ]
    .filter(Boolean)
    .join(' with ');
  const outcome = isUnsure
    ? 'could not be looked for: the page or a frame in it is busy'
    : wait.visible
      ? 'had not appeared'
      : 'was still there';
  throw new Failure(
    'timeout',
    `After ${wait.timeoutMs / 1000} s, ${what} ${outcome}. The tab is at ${tab.shownUrl}; web_read shows what it holds.`,
  );
}

async function isPresent(call: PageCall, wait: Wait, unread: Set<string>): Promise<boolean> {
  const { text, url, visible } = wait;
  let { selector } = wait;
  if (url && !urlMatches(call.tab.shownUrl, url)) return false;
  if (selector === undefined) {
    if (text === undefined) return true;
    const answers = await inEachFrame(call, (frame) => showsText(call, frame, text), mainFrame(call), unread);
    return answers.some(({ answer }) => answer);
  }
  try {
    if (!splitAtRef(call, selector).ref && (await call.ask(mainFrame(call), 'isWords', selector)))
      selector = `text=${selector}`;
    const shown = (await locateAll(call, selector, 50, unread)).found.filter(({ match }) => match.visible);
    if (text === undefined) return shown.length > 0;
    return (await Promise.all(shown.map(({ frame, id }) => call.ask(frame, 'hasText', text, id)))).includes(true);
  } catch (error) {
    if (!visible && error instanceof Failure && error.code === 'stale_ref') return false;
    throw error;
  }
}

async function showsText(call: PageCall, frame: Frame, text: string): Promise<boolean> {
  if (frame.pdfUrl || (frame === call.tab.frames.main && call.tab.navigation.isPdf)) {
    const plain = (words: string): string => words.replace(/\s+/g, ' ').toLowerCase();
    return plain(await pdfText(call, new Set(), frame)).includes(plain(text));
  }
  await reveal(call, frame);
  return call.ask(frame, 'hasText', text, null);
}

function urlMatches(address: string, pattern: string): boolean {
  const fits = (parts: string[]): boolean => {
    let from = 0;
    return parts.every((part) => {
      const at = address.indexOf(part, from);
      from = at + part.length;
      return at >= 0;
    });
  };
  return fits(pattern.split('*')) || fits(encodeURI(pattern.toWellFormed()).split('*'));
}
