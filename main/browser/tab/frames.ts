import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { app } from 'electron';
import { BODY_READ_BINDING } from '#app/contract/page-loading.ts';
import { MESSAGES_BINDING } from '#app/contract/page-recipes.ts';
import { SECRET_FIELD_BINDING } from '#app/contract/page-secrets.ts';
import { SOCKET_BINDING } from '#app/contract/page-sockets.ts';
import { TRANSFER_BINDING } from '#app/contract/page-transfer.ts';
import type { Box, ElementId } from '#app/contract/page.ts';
import { ignore } from '#app/base/async.ts';
import type { FileText } from '#app/formats/content.ts';
import type { Cdp } from './cdp.ts';
import { LoadingFrames } from './loading-frames.ts';

export const WORLD = 'perch';
/** The debugger attaches to these, and Chromium pauses each at its start until it is told to run. */
const ATTACHED = ['iframe', 'worker', 'worklet', 'service_worker'].map((type) => ({ type }));
/** The functions by which Perch's script calls the main process. */
const BINDINGS = [SECRET_FIELD_BINDING, BODY_READ_BINDING, SOCKET_BINDING, TRANSFER_BINDING, MESSAGES_BINDING];
const NO_BODIES = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 1 };

type World = Protocol.Runtime.ExecutionContextDescription;

/** One document, in the tab itself or in a frame, with Perch's script in it. */
export interface Frame {
  frameId: string;
  sessionId: string | undefined;
  contextId: number;
  uniqueContextId: string;
  /** The context of the page's own scripts. */
  pageContextId?: string;
  gone: boolean;
  /** Its address, if it is a PDF. */
  pdfUrl?: string;
  /** The frame element that holds it, known once the parent has been read. */
  owner?: { frame: Frame; id: ElementId };
  refs: Map<ElementId, number>;
  /** The closed shadow roots and click targets that `reveal` has handed to its script, by the debugger's node ids. */
  adopted: Set<number>;
  /** The last `reveal` was complete, so the next need only search what has been added since. */
  wasSearched?: boolean;
  /** Its last text, so that a read with an offset continues the same text. */
  reading?: { key: string; text: string; gaps: string[] };
  /** A PDF's text, cached because an action reads the page twice, and parsing may outlast a call. */
  pdfText?: Promise<FileText>;
}

/** A tab's last screenshot, in which a caller may name a point. */
export interface ScreenshotFrame {
  /** The part of the page that it showed. */
  area: Box;
  scale: number;
  /** How the page was scrolled. */
  view: Box;
  document: Frame;
}

/** The page before an action, which its changes are compared with. */
export interface Baseline {
  serial: number;
  /** Hashes of its lines, to compare with if the action replaces the document. */
  hashes: number[];
  frames: Frame[];
}

let sources: { isolated: string; main: string } | undefined;

function pageScripts(): { isolated: string; main: string } {
  const read = (name: string): string => readFileSync(join(app.getAppPath(), 'dist/page', `${name}-world.js`), 'utf8');
  return (sources ??= { isolated: read('isolated'), main: read('main') });
}

/**
 * Evaluates to false without Perch's script, else to a PDF's address or to ''. The type is asked of the document
 * because a popup may load before the debugger hears any event.
 */
const SCRIPT_CHECK = `typeof perch?.probe === 'function' && (document.contentType === 'application/pdf' ? location.href : '')`;

/** Puts Perch's scripts into every document of a tab, cross-site frames too, and keeps track of them. */
export class Frames {
  readonly #cdp: Cdp;
  readonly #frames = new Map<string, Frame>();
  readonly #sessions = new Set<string | undefined>();
  #interceptsFiles = true;
  readonly mainFrameId: string;
  readonly loadingFrames: LoadingFrames;

  constructor(cdp: Cdp, onChange: () => void) {
    this.#cdp = cdp;
    this.mainFrameId = cdp.targetId;
    this.loadingFrames = new LoadingFrames(cdp, onChange);
    const pageContexts = new Map<string, string>();
    const register = async ({ id, uniqueId, auxData }: World, sessionId: string | undefined): Promise<void> => {
      // Chromium may make empty worlds of the same name, so a world counts only if Perch's script is in it.
      const question = { expression: SCRIPT_CHECK, uniqueContextId: uniqueId, silent: true };
      const answer: unknown = (await cdp.send('Runtime.evaluate', question, sessionId)).result.value;
      if (typeof answer !== 'string') return;
      const { frameId } = auxData as { frameId: string };
      if (this.byId(frameId)?.uniqueContextId === uniqueId) return;
      this.#drop((frame) => frame.frameId === frameId);
      const fresh = { gone: false, refs: new Map<ElementId, number>(), adopted: new Set<number>() };
      const contexts = { contextId: id, uniqueContextId: uniqueId, pageContextId: pageContexts.get(frameId) };
      pageContexts.delete(frameId);
      this.#frames.set(frameId, { frameId, sessionId, pdfUrl: answer || undefined, ...contexts, ...fresh });
      onChange();
    };
    cdp.on('Runtime.executionContextCreated', ({ context }, sessionId) => {
      const { frameId, isDefault } = context.auxData as { frameId: string; isDefault: boolean };
      if (isDefault) pageContexts.set(frameId, context.uniqueId);
      if (context.name !== WORLD) return;
      this.loadingFrames.begin(context.uniqueId);
      void register(context, sessionId)
        .catch(ignore)
        .then(() => this.loadingFrames.end(context.uniqueId));
    });
    cdp.on('Runtime.executionContextDestroyed', ({ executionContextUniqueId }) =>
      this.#drop((frame) => frame.uniqueContextId === executionContextUniqueId),
    );
    cdp.on('Runtime.executionContextsCleared', (_event, sessionId) =>
      this.#drop((frame) => frame.sessionId === sessionId),
    );
    const release = ({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent, parent?: string): void => {
      if (targetInfo.type === 'iframe') this.#prepare(sessionId).catch(ignore);
      if (targetInfo.type === 'worker') cdp.send('Network.enable', NO_BODIES, sessionId).catch(ignore);
      const released = cdp.send('Runtime.runIfWaitingForDebugger', undefined, sessionId).catch(ignore);
      // A service worker never goes to sleep while a debugger is on it.
      if (targetInfo.type === 'service_worker')
        released.then(() => cdp.send('Target.detachFromTarget', { sessionId }, parent)).catch(ignore);
    };
    // Deferred, because Electron emits this before Chromium has paused the target that `release` resumes.
    cdp.on('Target.attachedToTarget', (event, parent) => void setImmediate(release, event, parent));
    cdp.on('Target.detachedFromTarget', ({ sessionId }) => {
      this.#sessions.delete(sessionId);
      this.#drop((frame) => frame.sessionId === sessionId);
    });
  }

  get main(): Frame | undefined {
    return this.#frames.get(this.mainFrameId);
  }

  get all(): Frame[] {
    return [...this.#frames.values()];
  }

  byId(frameId: string): Frame | undefined {
    return this.#frames.get(frameId);
  }

  /** `runImmediately` also puts the scripts into the present document, which a popup's opener may write to. */
  async start(runImmediately: boolean): Promise<void> {
    await Promise.all([
      this.#prepare(undefined, runImmediately),
      this.#cdp.send('Emulation.setFocusEmulationEnabled', { enabled: true }),
    ]);
  }

  /** The file chooser is a native dialog, which only the person may get. */
  interceptFileChooser(enabled: boolean): void {
    this.#interceptsFiles = enabled;
    for (const sessionId of this.#sessions)
      this.#cdp.send('Page.setInterceptFileChooserDialog', { enabled }, sessionId).catch(ignore);
  }

  clear(): void {
    this.#drop(() => true);
  }

  async #prepare(sessionId: string | undefined, runImmediately = true): Promise<void> {
    const cdp = this.#cdp;
    const { isolated, main } = pageScripts();
    this.#sessions.add(sessionId);
    await Promise.all([
      cdp.send('Page.enable', {}, sessionId),
      cdp.send('Runtime.enable', undefined, sessionId),
      ...BINDINGS.map((name) => cdp.send('Runtime.addBinding', { name, executionContextName: WORLD }, sessionId)),
      cdp.send('Page.addScriptToEvaluateOnNewDocument', { source: main, runImmediately }, sessionId),
      cdp.send(
        'Page.addScriptToEvaluateOnNewDocument',
        { source: isolated, worldName: WORLD, runImmediately },
        sessionId,
      ),
      cdp.send('Network.enable', NO_BODIES, sessionId),
      cdp.send('Page.setInterceptFileChooserDialog', { enabled: this.#interceptsFiles }, sessionId),
      cdp.send(
        'Target.setAutoAttach',
        { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter: ATTACHED },
        sessionId,
      ),
    ]);
  }

  #drop(matches: (frame: Frame) => boolean): void {
    for (const frame of this.all.filter(matches)) {
      frame.gone = true;
      this.#frames.delete(frame.frameId);
    }
  }
}
