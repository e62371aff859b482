/** The calls that move data in and out of a frame through the clipboard, printing and files. */
import type { ElementId, Refusal } from './page.ts';

/** Clipboard content by media type. Images are stored as data URLs. */
export type Clip = Record<string, string>;
export type ClipboardKey = 'copy' | 'cut' | 'paste';

export const TRANSFER_BINDING = 'perchTransfer';

/** `origin` and `activated` come from Perch's own script and can be trusted. The rest comes from the page. */
export type TransferReport = { origin: string; activated: boolean } & (
  | { did: 'copy'; clip: Clip; secret: boolean }
  | { did: 'ask-for-clipboard' }
  | { did: 'print'; title: string; html: string }
  | { did: 'print-pdf'; url: string }
);

export interface TransferApi {
  /** The frame element that has the focus, if any. */
  focusedFrame(): ElementId | null;
  giveClipboard(clip: Clip | null): void;
  /** The URL of a link's, image's or canvas's content. */
  contentOf(id: ElementId): { url: string; name: string } | Refusal;
  /** Starts watching for a drop, and guesses how the element accepts a file. */
  expectFiles(id: ElementId): 'click' | 'click-or-drop' | 'drop-or-click' | Refusal;
  /** Whether the page has read the dropped files. */
  tookDrop(): boolean;
}

export interface TransferInputApi {
  /** Performs the default action of the key just pressed. `insert` means that the caller must insert the text. */
  finishClipboardKey(key: ClipboardKey, clip: Clip): 'done' | 'nothing' | 'insert';
}
