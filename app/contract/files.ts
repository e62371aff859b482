/** A file in a session's folder, as the person sees it. */
export interface FileView {
  /** Its path from the session's folder: a cloud app's files are in a folder of their own. */
  id: string;
  name: string;
  bytes: number;
  saved_at: string;
}

export interface PictureRequest {
  bytes: Uint8Array<ArrayBuffer>;
  /** Of a PDF, from 1. */
  page: number;
  sidePx: number;
  maxBytes: number;
}

/** `pages` alone says that a PDF has too few. */
export type DrawnPicture =
  | { jpeg: string; width: number; height: number; scale: number; pages?: number }
  | { pages: number }
  | 'unreadable'
  | 'locked'
  | 'too-large';
