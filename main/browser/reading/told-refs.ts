import { ignore } from '#app/base/async.ts';
import type { Tab } from '../tab/tab.ts';

/** Has each frame note what the refs in an answer stand for. Not awaited: a frame answers in turn. */
export function noteToldRefs(tab: Tab, answer: string): void {
  for (const { gone, uniqueContextId, sessionId } of tab.refs.framesNamedIn(answer)) {
    if (gone || tab.closed) continue;
    const functionDeclaration = '() => perch.syncRefs(false)';
    tab.cdp.send('Runtime.callFunctionOn', { uniqueContextId, functionDeclaration }, sessionId).catch(ignore);
  }
}
