import type { Tab } from '../tab/tab.ts';
import { notifyFrames } from './frame-calls.ts';

/**
 * Has each frame remember the elements behind the refs in an answer. Not awaited, since a frame handles calls in order.
 */
export function rememberRefsIn(tab: Tab, answer: string): void {
  const frames = [...tab.refs.framesNamedIn(answer)].filter(({ gone }) => !gone);
  if (!tab.closed) notifyFrames(tab, frames, 'syncRefs(false)');
}
