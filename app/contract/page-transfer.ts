/** What passes in and out of a frame by other ways than its fields: the clipboard, printing, and files. */
import type { ElementId, Refusal } from './page.ts';

/** Content by its media type. What is not text is held as a data URL. */
export type Clip = Record<string, string>;
export type ClipboardKey = 'copy' | 'cut' | 'paste';

export const TRANSFER_BINDING = 'perchTransfer';

/** Sent by Perch's own script, so `origin` and `activated` are true. The rest is the page's word. */
export type TransferReport = { origin: string; activated: boolean } & (
  | { did: 'copy'; clip: Clip; secret: boolean }
  | { did: 'ask-for-clipboard' }
  | { did: 'print'; title: string; html: string }
  | { did: 'print-pdf'; url: string }
);

export interface TransferApi {
  /** The frame element that has the focus, if one has. */
  focusedFrame(): ElementId | null;
  giveClipboard(clip: Clip | null): void;
  /** The address of what a link, a picture or a canvas holds. */
  contentOf(id: ElementId): { url: string; name: string } | Refusal;
  /** Starts to watch for a drop, and says how the element is most likely to take a file. */
  expectFiles(id: ElementId): 'click' | 'click-or-drop' | 'drop-or-click' | Refusal;
  /** Whether the page has asked for the files of a drop. */
  tookDrop(): boolean;
}

export interface TransferInputApi {
  /** Does in the page what the key just pressed would do. `insert` leaves it to the caller to put the text in. */
  finishClipboardKey(key: ClipboardKey, clip: Clip): 'done' | 'nothing' | 'insert';
}
