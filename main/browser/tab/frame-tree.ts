/** What takes the debugger's help: which document a frame element holds, closed shadow roots, and click listeners. */
import type { Protocol } from 'devtools-protocol';
import type { ElementId } from '../../../app/contract/page.ts';
import { ignore, within } from '../../../app/core/waiting.ts';
import { DocumentGone, unlessGone, type PageCall } from './page-call.ts';
import type { Frame } from './frames.ts';
import type { Target } from './refs.ts';

/** A frozen advertisement must not keep the page around it from being read. */
export const CHILD_FRAME_MS = 3000;
export const BUSY_FRAME = 'A frame is left out: it is busy, and does not answer. Try again in a moment.';
const MISSING_FRAME = 'A frame is left out: it has not loaded, or was blocked. web_diagnose may say why.';
const CLICK_EVENTS = new Set(['click', 'mousedown', 'pointerdown', 'dblclick']);
const MAX_NEW_LISTENERS = 5000;
/** With this many listeners, an element is where a framework hears every event of its page. */
const ROOT_LISTENERS = 50;
const REVEALED = 'perch-revealed';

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

/** The answer of a frame element's document. If there is none in time, `unread` is told why. */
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

/** Puts a question to the main frame and to each visible frame below it, in order. */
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

/** Gives the frame's script what it cannot find for itself. */
export async function reveal(call: PageCall, frame: Frame): Promise<void> {
  const document = { expression: 'document', uniqueContextId: frame.pageContextId, objectGroup: REVEALED };
  const { objectId } = frame.pageContextId ? (await call.send('Runtime.evaluate', document, frame)).result : {};
  if (!objectId) return;
  try {
    const nodes = await Promise.all([newClickTargets(call, frame, objectId), newClosedRoots(call, frame, objectId)]);
    if (nodes.flat().length > 0) await adopt(call, frame, nodes.flat());
  } finally {
    call.tab.cdp.send('Runtime.releaseObjectGroup', { objectGroup: REVEALED }, frame.sessionId).catch(ignore);
  }
}

async function newClickTargets(call: PageCall, frame: Frame, objectId: string): Promise<number[]> {
  // With `pierce`, this lists the listeners of other contexts too, and the page then crashes at its next collection.
  const { listeners } = await call.send('DOMDebugger.getEventListeners', { objectId, depth: -1 }, frame);
  const nodes = [...Map.groupBy(listeners, ({ backendNodeId }) => backendNodeId)].flatMap(([node, own]) =>
    node && !frame.adopted.has(node) && own.length < ROOT_LISTENERS && own.some(({ type }) => CLICK_EVENTS.has(type))
      ? node
      : [],
  );
  return nodes.slice(0, MAX_NEW_LISTENERS);
}

/** Fetching the whole tree is slow, so the markup is asked first whether there is a new closed root to find. */
async function newClosedRoots(call: PageCall, frame: Frame, objectId: string): Promise<number[]> {
  const { outerHTML } = await call.send('DOM.getOuterHTML', { objectId, includeShadowDOM: true }, frame);
  const closed = outerHTML.split('<template shadowrootmode="closed"').length - 1;
  if (closed === 0 || closed <= (await call.ask(frame, 'closedRootCount'))) return [];
  const { node } = await call.send('DOM.describeNode', { objectId, depth: -1, pierce: true }, frame);
  return [...closedRoots(node)];
}

function* closedRoots(node: Protocol.DOM.Node): Generator<number> {
  if (node.shadowRootType === 'closed') yield node.backendNodeId;
  for (const child of [...(node.shadowRoots ?? []), ...(node.children ?? [])]) yield* closedRoots(child);
}

async function adopt(call: PageCall, frame: Frame, nodes: number[]): Promise<void> {
  const resolved = await Promise.all(
    nodes.map((backendNodeId) => {
      frame.adopted.add(backendNodeId);
      return call
        .send('DOM.resolveNode', { backendNodeId, executionContextId: frame.contextId, objectGroup: REVEALED }, frame)
        .catch(ignore);
    }),
  );
  const handles = resolved.flatMap((each) => (each?.object.objectId ? { objectId: each.object.objectId } : []));
  await call.send(
    'Runtime.callFunctionOn',
    {
      uniqueContextId: frame.uniqueContextId,
      functionDeclaration: '(...nodes) => perch.adopt(...nodes)',
      arguments: handles,
    },
    frame,
  );
}
