/** What a frame shows. */
import type { ElementId, Refusal } from './page.ts';

export type ReadMode = 'text' | 'a11y' | 'outline' | 'html';

export interface Reading {
  text: string;
  /** What the text leaves out. */
  gaps: string[];
}

export interface Match {
  id: ElementId;
  visible: boolean;
  tag: string;
  text: string;
  name?: string;
  type?: string;
  href?: string;
  /** Its whole text, if a `text=` selector named only a part of it. */
  inPart?: string;
}

export interface ReadingApi {
  closedRootCount(): number;
  read(mode: ReadMode, root: ElementId | null): Reading;
  frames(): ElementId[];
  /** `find` takes CSS or text, and matches loosely; `target` takes a selector, and prefers exact text. */
  match(query: string, purpose: 'find' | 'target', limit: number): { count: number; matches: Match[] } | Refusal;
  describe(id: ElementId): Match | Refusal;
  hasText(text: string, within: ElementId | null): boolean;
  extract(
    source: string | ElementId,
    fields: Record<string, string> | null,
    offset: number,
    limit: number,
  ): { count: number; rows: Record<string, string>[] } | Refusal;
}
