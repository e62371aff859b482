import { clipboard as personsClipboard } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import type { Clip, ClipboardKey, TransferReport } from '#app/contract/page-transfer.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { clip as shorten } from '#app/base/text.ts';
import { frameIn, mainFrame } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';

/** One caller's clipboard in one session. It is kept in memory only. */
export class Clipboard {
  content: Clip = {};
  #origin?: string;
  /** Text that was copied, and that no answer has told yet. */
  #untold?: string;

  write(tab: Tab, report: Extract<TransferReport, { did: 'copy' }>, fromMainFrame: boolean): void {
    const { clip, origin, activated } = report;
    const text = clip['text/plain'];
    if (tab.surface.shown) return void (activated && text !== undefined && personsClipboard.writeText(text));
    // An advertisement, or a page that nobody is working on, must not swap what is about to be pasted elsewhere.
    if (!activated && !(fromMainFrame && tab.queue.busy)) return;
    const secret = report.secret || (text !== undefined && tab.secrets.cutFromText(text) !== text);
    // Once pasted into an ordinary field, a secret could be read.
    this.content = secret ? {} : clip;
    this.#origin = origin;
    this.#untold = secret ? undefined : text;
    if (secret) tab.news.tell("What was copied holds a secret field's value, so it is neither told nor kept.");
    else if (text === undefined) tab.news.tell(`Something other than text was copied. Mod+v pastes it.`);
  }

  /** A script may read what its own site copied. Anything else reaches it only by a paste key. */
  readFor(tab: Tab, origin: string): Clip | null {
    if (tab.surface.shown) return null;
    if (this.#origin === undefined || (origin === this.#origin && origin !== 'null')) return this.content;
    tab.news.tell(
      'The page asked for the clipboard, which holds what another site copied. To paste that, press Mod+v.',
    );
    return null;
  }

  /** Adds what has been copied since the last action. */
  tellIn(effects: Effects & { notes: string[] }): void {
    const text = this.#untold;
    if (text === undefined) return;
    this.#untold = undefined;
    effects.copied = shorten(text, LIMITS.answerChars);
    if (effects.copied !== text)
      effects.notes.push(`copied is cut short. The clipboard holds all ${text.length} characters.`);
  }
}

export async function focusedFrame(call: PageCall, frame = mainFrame(call)): Promise<Frame> {
  const id = await call.ask(frame, 'focusedFrame');
  const child = id === null ? undefined : await frameIn(call, { frame, id });
  return child ? focusedFrame(call, child) : frame;
}

export function explainIdleKey(key: ClipboardKey, clip: Clip): string {
  if (key !== 'paste') return 'Nothing was copied: nothing is selected.';
  return Object.keys(clip).length > 0
    ? 'Nothing was pasted: what has the focus does not take it.'
    : "Nothing was pasted: your clipboard is empty, and the user's is never used.";
}
