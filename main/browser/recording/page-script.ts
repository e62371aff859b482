/** Injects the recorder's script into every document of a tab, and exchanges messages with it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { app } from 'electron';
import { RECORDING_BINDING, type RecorderApi, type RecordingReport } from '#app/contract/page-recording.ts';
import { ignore, within } from '#app/base/async.ts';
import { WORLD, type Frame } from '../tab/frames.ts';
import type { Tab } from '../tab/tab.ts';

const ANSWER_MS = 3000;

/** The tab belongs to the recording and closes with it, so nothing here needs to be undone. */
export function listenForInput(tab: Tab, listener: (report: RecordingReport, frame: Frame) => void): void {
  const { cdp, frames } = tab;
  const source = readFileSync(join(app.getAppPath(), 'dist/page/recording-world.js'), 'utf8');
  const [sessions, documents] = [new Set<string | undefined>(), new WeakSet<Frame>()];
  const inject = (): void => {
    for (const frame of frames.all.filter((each) => !documents.has(each))) {
      const { sessionId, uniqueContextId } = frame;
      documents.add(frame);
      if (!sessions.has(sessionId)) {
        sessions.add(sessionId);
        // Only Perch's isolated world gets the binding, so the page's scripts cannot call it.
        cdp
          .send('Runtime.addBinding', { name: RECORDING_BINDING, executionContextName: WORLD }, sessionId)
          .catch(ignore);
        cdp.send('Page.addScriptToEvaluateOnNewDocument', { source, worldName: WORLD }, sessionId).catch(ignore);
      }
      cdp.send('Runtime.evaluate', { expression: source, uniqueContextId }, sessionId).catch(ignore);
    }
  };
  tab.on('wake', inject);
  inject();
  cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }, sessionId) => {
    if (name !== RECORDING_BINDING) return;
    const frame = frames.all.find((each) => each.contextId === executionContextId && each.sessionId === sessionId);
    if (frame) listener(JSON.parse(payload) as RecordingReport, frame);
  });
}

/** Calls the recorder's script in a frame. Returns `undefined` if the frame does not answer. */
export async function askRecorder<Name extends keyof RecorderApi>(
  tab: Tab,
  { uniqueContextId, sessionId }: Frame,
  name: Name,
  ...args: Parameters<RecorderApi[Name]>
): Promise<ReturnType<RecorderApi[Name]> | undefined> {
  const question = {
    uniqueContextId,
    functionDeclaration: '(name, args) => recorder[name](...args)',
    arguments: [{ value: name }, { value: args }],
    returnByValue: true,
  };
  const reply = await within(ANSWER_MS, tab.cdp.send('Runtime.callFunctionOn', question, sessionId).catch(ignore));
  return reply?.result.value as ReturnType<RecorderApi[Name]> | undefined;
}
