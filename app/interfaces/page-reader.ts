import type { ReadMode } from '#app/contract/page-reading.ts';

export interface Located {
  url: string;
  title: string;
  notes?: string[];
}

export interface FoundElement {
  ref: string;
  tag: string;
  text: string;
  name?: string;
  type?: string;
  href?: string;
}

export interface Wait {
  selector?: string;
  text?: string;
  url?: string;
  visible: boolean;
  timeoutMs: number;
}

export interface PageReader {
  /** With `continuing`, returns the cached text of the previous read, so that offsets into it stay valid. */
  read(mode: ReadMode, selector: string | undefined, continuing: boolean): Promise<Located & { text: string }>;
  find(query: string, limit: number): Promise<{ count: number; matches: FoundElement[]; notes: string[] }>;
  extract(
    selector: string,
    fields: Record<string, string> | undefined,
    offset: number,
    limit: number,
  ): Promise<{ count: number; rows: Record<string, string>[]; notes: string[] }>;
  /** Whether the page is mainly a sign-in form. */
  showsSignIn(): Promise<boolean>;
  waitFor(wait: Wait): Promise<{ url: string; waited_ms: number }>;
}
