import { clipboard as systemClipboard } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import type { Clip, ClipboardKey, TransferReport } from '#app/contract/page-transfer.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { clip as shorten } from '#app/base/text.ts';
import type { Tab } from '../tab/tab.ts';

/** One caller's clipboard in one session. It is kept in memory only. */
export class Clipboard {
  content: Clip = {};
  #origin?: string;
  /** Copied text that has not yet been reported in an answer. */
  #unreported?: string;

  write(tab: Tab, report: Extract<TransferReport, { did: 'copy' }>, fromMainFrame: boolean): void {
    const { clip, origin, activated } = report;
    const text = clip['text/plain'];
    if (tab.surface.shown) return void (activated && text !== undefined && systemClipboard.writeText(text));
    // An advertisement or an idle page must not replace what is about to be pasted elsewhere.
    if (!activated && !(fromMainFrame && tab.queue.busy)) return;
    const secret = report.secret || (text !== undefined && tab.secrets.redactText(text) !== text);
    // Secrets are not kept: once pasted into an ordinary field, they could be read.
    this.content = secret ? {} : clip;
    this.#origin = origin;
    this.#unreported = secret ? undefined : text;
    if (secret) tab.notes.add("What was copied holds a secret field's value, so it is neither told nor kept.");
    else if (text === undefined) tab.notes.add(`Something other than text was copied. Mod+v pastes it.`);
  }

  /** A script may read only what its own origin copied. Anything else reaches the page only through a paste key. */
  readFor(tab: Tab, origin: string): Clip | null {
    if (tab.surface.shown) return null;
    if (this.#origin === undefined || (origin === this.#origin && origin !== 'null')) return this.content;
    tab.notes.add(
      'The page asked for the clipboard, which holds what another site copied. To paste that, press Mod+v.',
    );
    return null;
  }

  /** Adds any text that was copied since the last action to this action's effects. */
  reportCopiedText(effects: Effects & { notes: string[] }): void {
    const text = this.#unreported;
    if (text === undefined) return;
    this.#unreported = undefined;
    effects.copied = shorten(text, LIMITS.answerChars);
    if (effects.copied !== text)
      effects.notes.push(`copied is cut short. The clipboard holds all ${text.length} characters.`);
  }
}

/** The note for a copy, cut or paste key that did nothing. */
export function explainUnusedKey(key: ClipboardKey, clip: Clip): string {
  if (key !== 'paste') return 'Nothing was copied: nothing is selected.';
  return Object.keys(clip).length > 0
    ? 'Nothing was pasted: what has the focus does not take it.'
    : "Nothing was pasted: your clipboard is empty, and the user's is never used.";
}
