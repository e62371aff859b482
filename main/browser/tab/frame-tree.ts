/** Walks from a frame element to its document, which a page's script cannot do across origins. */
import type { Protocol } from 'devtools-protocol';
import type { ElementId } from '#app/contract/page.ts';
import { ignore, within } from '#app/base/async.ts';
import { DocumentGone, unlessGone, type PageCall } from './page-call.ts';
import type { Frame } from './frames.ts';
import type { Target } from './refs.ts';

/** A frozen advertisement must not keep the page around it from being read. */
export const CHILD_FRAME_MS = 3000;
export const BUSY_FRAME = 'A frame is left out: it is busy, and does not answer. Try again in a moment.';
const MISSING_FRAME = 'A frame is left out: it has not loaded, or was blocked. web_diagnose may say why.';

export function mainFrame({ tab }: PageCall): Frame {
  const frame = tab.frames.main;
  if (!frame) throw new DocumentGone();
  return frame;
}

async function withHandle<Result>(
  call: PageCall,
  frame: Frame,
  id: ElementId,
  use: (objectId: string) => Promise<Result>,
): Promise<Result> {
  const request = {
    uniqueContextId: frame.uniqueContextId,
    functionDeclaration: '(id) => perch.elementOf(id)',
    arguments: [{ value: id }],
  };
  const { objectId } = (await call.send('Runtime.callFunctionOn', request, frame)).result;
  if (!objectId) throw new DocumentGone();
  try {
    return await use(objectId);
  } finally {
    call.tab.cdp.send('Runtime.releaseObject', { objectId }, frame.sessionId).catch(ignore);
  }
}

export function describeNode(call: PageCall, { frame, id }: Target): Promise<Protocol.DOM.Node> {
  return withHandle(
    call,
    frame,
    id,
    async (objectId) => (await call.send('DOM.describeNode', { objectId }, frame)).node,
  );
}

export async function frameIn(call: PageCall, owner: Target): Promise<Frame | undefined> {
  const node = await describeNode(call, owner).catch(unlessGone);
  const child = node?.frameId ? call.tab.frames.byId(node.frameId) : undefined;
  if (child) child.owner = owner;
  return child;
}

/** Runs `question` in a frame element's document. If that does not answer in time, the reason is added to `unread`. */
export async function inChildFrame<Result>(
  call: PageCall,
  owner: Target,
  question: (child: Frame) => Promise<Result>,
  unread?: Set<string>,
): Promise<Result | undefined> {
  const child = await frameIn(call, owner);
  const answer = child && (await within(CHILD_FRAME_MS, question(child).catch(unlessGone)));
  if (answer === undefined) unread?.add(whyUnread(child));
  return answer;
}

export function whyUnread(child: Frame | undefined): string {
  return child && !child.gone ? BUSY_FRAME : MISSING_FRAME;
}

/** Runs `question` in the main frame and in each visible frame below it. The answers are in document order. */
export async function inEachFrame<Result>(
  call: PageCall,
  question: (frame: Frame) => Promise<Result>,
  frame = mainFrame(call),
  unread?: Set<string>,
): Promise<{ frame: Frame; answer: Result }[]> {
  const answer = await question(frame);
  const ids = !frame.pdfUrl && call.tab.frames.all.length > 1 ? await call.ask(frame, 'frames') : [];
  const below = ids.map(
    async (id) =>
      (await inChildFrame(call, { frame, id }, (child) => inEachFrame(call, question, child, unread), unread)) ?? [],
  );
  return [{ frame, answer }, ...(await Promise.all(below)).flat()];
}
