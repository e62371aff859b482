/** A file in a session's downloads folder. */
export interface FileView {
  /** Its path relative to that folder. A cloud app's files are in a subfolder. */
  id: string;
  name: string;
  bytes: number;
  saved_at: string;
}

export interface PictureRequest {
  bytes: Uint8Array<ArrayBuffer>;
  /** The page of a PDF, counted from 1. */
  page: number;
  sidePx: number;
  maxBytes: number;
}

/** `{ pages }` alone means that the PDF has no such page. */
export type DrawnPicture =
  | { jpeg: string; width: number; height: number; scale: number; pages?: number }
  | { pages: number }
  | 'unreadable'
  | 'locked'
  | 'too-large';
