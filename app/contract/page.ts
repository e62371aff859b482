/** Basic types shared by the main process and Perch's script in each frame. */
import type { ErrorCode } from './errors.ts';

/** Identifies an element within its own document only. */
export type ElementId = number;

/** In text from a frame, an id between two of these marks is a placeholder for a ref, or for a child frame's text. */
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

/** Why a call on an element failed. `why` continues a sentence whose subject is the element. */
export interface Refusal {
  refused: ErrorCode;
  why: string;
}
