/**
 * Uses the debugger to find what a frame's script cannot see, and hands it to that script: closed shadow roots,
 * elements with click listeners, and other origins' style sheets.
 */
import type { Protocol } from 'devtools-protocol';
import { CLICK_EVENTS } from '#app/contract/page-reading.ts';
import type { ElementId } from '#app/contract/page.ts';
import { ignore } from '#app/base/async.ts';
import { describeNode } from './frame-tree.ts';
import type { Frame } from './frames.ts';
import { unlessGone, PageCall } from './page-call.ts';

const MAX_NEW_NODES = 5000;
/** An element with this many listeners is a framework's root for delegated events, and not a control. */
const ROOT_LISTENERS = 50;
const SHEET_MS = 30_000;
const REVEALED = 'perch-revealed';

export async function reveal(call: PageCall, frame: Frame): Promise<void> {
  if (!frame.pageContextId) return;
  const isIncremental = frame.wasSearched === true;
  frame.wasSearched = false;
  const asked = call.ask(frame, 'pendingScan');
  const [{ sheets }, isDone] = await Promise.all([
    asked,
    isIncremental ? asked.then(({ roots }) => search(call, frame, roots ?? [null])) : search(call, frame, [null]),
  ]);
  // Not awaited: they only let later reads use the cached tree.
  for (const url of sheets) handInSheet(call, frame, url).catch(ignore);
  if (isDone) frame.wasSearched = true;
}

async function handInSheet({ tab }: PageCall, frame: Frame, url: string): Promise<void> {
  using call = new PageCall(tab, { signal: AbortSignal.timeout(SHEET_MS) });
  // Chromium asks again for each sheet that its cache lacks.
  const sheet = await call.send('Page.getResourceContent', { frameId: frame.frameId, url }, frame);
  if (!sheet.base64Encoded) await call.ask(frame, 'learnSheet', url, sheet.content);
}

/** False if there were too many new nodes to hand over at once. */
async function search(call: PageCall, frame: Frame, roots: (ElementId | null)[]): Promise<boolean> {
  if (roots.length === 0) return true;
  try {
    const found = roots.map(async (root) => {
      const objectId = await inPageWorld(call, frame, root);
      if (!objectId) return [];
      return Promise.all([newClosedRoots(call, frame, objectId, root), newClickTargets(call, frame, objectId)]);
    });
    const nodes = (await Promise.all(found)).flat(2);
    if (nodes.length > 0) await adopt(call, frame, nodes.slice(0, MAX_NEW_NODES));
    return nodes.length <= MAX_NEW_NODES;
  } finally {
    call.tab.cdp.send('Runtime.releaseObjectGroup', { objectGroup: REVEALED }, frame.sessionId).catch(ignore);
  }
}

/** The debugger lists only the listeners of the world that a handle is from. */
async function inPageWorld(call: PageCall, frame: Frame, id: ElementId | null): Promise<string | undefined> {
  if (id === null) {
    const document = { expression: 'document', uniqueContextId: frame.pageContextId, objectGroup: REVEALED };
    return (await call.send('Runtime.evaluate', document, frame)).result.objectId;
  }
  const node = await describeNode(call, { frame, id }).catch(unlessGone);
  if (!node) return undefined;
  const request = { backendNodeId: node.backendNodeId, objectGroup: REVEALED };
  return (await call.send('DOM.resolveNode', request, frame).catch(unlessGone))?.object.objectId;
}

async function newClickTargets(call: PageCall, frame: Frame, objectId: string): Promise<number[]> {
  // With `pierce`, this lists the listeners of other contexts too, and the page then crashes at its next garbage
  // collection.
  const { listeners } = await call.send('DOMDebugger.getEventListeners', { objectId, depth: -1 }, frame);
  return [...Map.groupBy(listeners, ({ backendNodeId }) => backendNodeId)].flatMap(([node, own]) =>
    node && !frame.adopted.has(node) && own.length < ROOT_LISTENERS && own.some(({ type }) => CLICK_EVENTS.has(type))
      ? node
      : [],
  );
}

/** Fetching the whole tree is slow, so the markup is asked first whether there is a new closed root to find. */
async function newClosedRoots(
  call: PageCall,
  frame: Frame,
  objectId: string,
  root: ElementId | null,
): Promise<number[]> {
  const { outerHTML } = await call.send('DOM.getOuterHTML', { objectId, includeShadowDOM: true }, frame);
  const closed = outerHTML.split('<template shadowrootmode="closed"').length - 1;
  if (closed === 0 || closed <= (await call.ask(frame, 'closedRootCount', root))) return [];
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
