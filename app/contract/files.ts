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
  sidePx: number;
  maxBytes: number;
}

export type DrawnPicture = { jpeg: string; width: number; height: number; scale: number } | 'unreadable' | 'too-large';
