/** The terms in which the main process and Perch's script in each frame speak of a page. */
import type { ErrorCode } from './errors.ts';

/** An element, by a number that means something only in its own document. */
export type ElementId = number;

/** In text from a frame, an id between two of these stands for a ref, or for a child frame's text. */
export const REF_MARK = '\u0001';
export const FRAME_MARK = '\u0002';

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Refusal {
  refused: ErrorCode;
  why: string;
}
