import { LIMITS } from '#app/contract/limits.ts';
import { FRAME_MARK, type ElementId } from '#app/contract/page.ts';
import { MAIN_CONTENT, type ReadMode } from '#app/contract/page-reading.ts';
import type { Located } from '#app/interfaces/page-reader.ts';
import { Failure } from '#app/base/failure.ts';
import { within } from '#app/base/async.ts';
import { DocumentGone, unlessGone, type PageCall } from '../tab/page-call.ts';
import { CHILD_FRAME_MS, frameIn, mainFrame, whyUnread } from '../tab/frame-tree.ts';
import { reveal } from '../tab/debugger-scan.ts';
import type { Frame } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';
import { prepareForArticle } from './article.ts';
import { framedPdfText, pdfText } from './pdf.ts';
import { selectorLabel, locateAll, notFound } from './targets.ts';

const MAX_PARTS = 200;
const LEAVING_MS = 10_000;

export function isBlank({ state }: Tab): boolean {
  return state.is === 'lost' && state.blank;
}

/** Fails unless the tab shows a page that is there to be read or acted on. */
export async function requirePage(call: PageCall): Promise<void> {
  const { tab } = call;
  const { navigation } = tab;
  if (tab.obstacle && !(tab.lost && tab.dialogs.open)) throw tab.obstacle;
  if (
    !tab.obstacle &&
    !(await call.until(
      () => navigation.pendingUrl === undefined && (tab.frames.main !== undefined || tab.lost),
      LEAVING_MS,
    ))
  ) {
    throw new Failure(
      'timeout',
      `The page is still waiting for ${navigation.pendingUrl ?? 'its document'}. Try again, or open another with web_navigate.`,
    );
  }
  if (isBlank(tab) && !tab.obstacle && (await call.ask(mainFrame(call), 'probe', false)).content === 'some')
    tab.markShowing();
  const { state } = tab;
  if (state.is === 'lost')
    throw new Failure('no_page', `There is no page to use. ${state.reason} web_navigate opens a page.`);
  if (navigation.failure)
    throw new Failure(
      'no_page',
      `There is no page to use: ${navigation.failure.url} did not load (${navigation.failure.netError}). Open one with web_navigate.`,
    );
}

/** Runs a read, and retries it if the document is replaced meanwhile. */
export async function onCurrentDocument<Result>(call: PageCall, look: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    await requirePage(call);
    try {
      return await look();
    } catch (error) {
      if (!(error instanceof DocumentGone) || attempt === 3) throw error;
      await call.until(() => call.tab.navigation.parsed, CHILD_FRAME_MS);
    }
  }
}

/** A frame's text, with its refs filled in and its child frames' text in place. */
async function readFrame(
  call: PageCall,
  frame: Frame,
  mode: ReadMode,
  root: ElementId | null,
  gaps: Set<string>,
): Promise<string> {
  await reveal(call, frame);
  if (mode === 'article') await prepareForArticle(call, frame);
  const reading = await call.ask(frame, 'read', mode, root);
  for (const gap of reading.gaps) gaps.add(call.tab.refs.fillIn(frame, gap));
  return withChildFrames(call, frame, call.tab.refs.fillIn(frame, reading.text), mode, gaps);
}

async function withChildFrames(
  call: PageCall,
  frame: Frame,
  marked: string,
  mode: ReadMode,
  gaps: Set<string>,
): Promise<string> {
  const filled = marked.split(FRAME_MARK).map(async (piece, index) => {
    if (index % 2 === 0) return piece;
    const child = await frameIn(call, { frame, id: Number(piece) });
    if (child?.pdfUrl) return mode === 'text' || mode === 'article' ? framedPdfText(call, gaps, child) : '';
    const text = child && (await within(CHILD_FRAME_MS, readFrame(call, child, mode, null, gaps).catch(unlessGone)));
    if (text !== undefined) return text;
    gaps.add(whyUnread(child));
    return '[frame not read]';
  });
  return (await Promise.all(filled)).join('');
}

export async function read(
  call: PageCall,
  mode: ReadMode,
  selector: string | undefined,
  continuing: boolean,
): Promise<Located & { text: string }> {
  const { tab } = call;
  const key = `${mode} ${selector}`;
  const main = mainFrame(call);
  let { reading } = main;
  if (!continuing || reading?.key !== key) {
    const gaps = new Set<string>();
    const text = tab.secrets.redactText(await readFresh(call, mode, selector, gaps));
    if (text.length > LIMITS.readChars)
      gaps.add(`Only the first ${LIMITS.readChars} characters can be read. Read a part with selector.`);
    if (text === '')
      gaps.add(
        mode === 'text'
          ? 'There is no visible text here. web_screenshot shows pictures.'
          : `There is nothing here for mode ${mode}. Try mode text.`,
      );
    reading = { key, text: text.slice(0, LIMITS.readChars), gaps: [...gaps] };
    main.reading = reading;
  }
  return { url: tab.url, title: tab.title, text: reading.text, notes: reading.gaps };
}

async function readFresh(
  call: PageCall,
  mode: ReadMode,
  selector: string | undefined,
  gaps: Set<string>,
): Promise<string> {
  if (selector === undefined) {
    return call.tab.navigation.isPdf
      ? pdfText(call, gaps, mainFrame(call))
      : readFrame(call, mainFrame(call), mode, null, gaps);
  }
  let { count, found } = await locateAll(call, selector, MAX_PARTS, gaps);
  if (selector === 'main' && !found[0]?.match.visible) {
    ({ count, found } = await locateAll(call, MAIN_CONTENT, MAX_PARTS, gaps));
    found = found.filter(({ frame }) => frame === mainFrame(call));
    count = found.length;
  }
  if (count === 0) throw await notFound(call, selector, gaps);
  if (mode !== 'html' && !found[0]?.match.visible)
    throw new Failure(
      'not_visible',
      `${selectorLabel(selector)} is in the page but not visible. mode html shows its markup.`,
      {},
      selector,
    );
  if (count > found.length)
    gaps.add(`${selectorLabel(selector)} fits ${count} elements; only the first ${found.length} were read.`);
  const parts = await Promise.all(found.map(({ frame, id }) => readFrame(call, frame, mode, id, gaps)));
  return parts.filter(Boolean).join('\n');
}
