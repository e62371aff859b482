import * as z from 'zod';
import type { FoundElement } from '#app/interfaces/page-reader.ts';
import { takeFitting } from './paging.ts';
import { readDefaults, selector } from './fields.ts';
import { defineTool } from './tool.ts';

/** Limits the answer's size at the default `limit`, so that a search for a common word stays cheap. */
const CHARS_PER_MATCH = 110;
const DEFAULT_LIMIT = 30;

function lineOf({ ref, tag, text, ...more }: FoundElement): string {
  return [ref, tag, text, ...Object.entries(more).map(([key, each]) => `${key}=${each}`)].filter(Boolean).join(' ');
}

export default defineTool({
  ...readDefaults,
  name: 'web_find',
  title: 'Find on the page',
  verbPhrase: 'search a page',
  description:
    'Find elements by visible text or CSS; gives refs with context. On a long page, find, then web_read that ref.',
  input: { query: selector, limit: z.int().min(1).max(200).default(DEFAULT_LIMIT) },
  output: {
    query: z.string(),
    count: z.number(),
    matches: z.array(
      z.object({
        ref: z.string(),
        tag: z.string(),
        text: z.string(),
        name: z.string().optional(),
        type: z.string().optional(),
        href: z.string().optional(),
      }),
    ),
  },
  step: 'never',
  logged: { limit: true },
  pageWords: { matches: { lines: (matches) => matches.map(lineOf) } },
  async run({ query, limit }, { onPage }) {
    const found = await onPage((page) => page.find(query, limit));
    const matches = takeFitting(found.matches, limit === DEFAULT_LIMIT ? DEFAULT_LIMIT * CHARS_PER_MATCH : 40_000);
    const notes =
      matches.length < found.count
        ? [`Only the first ${matches.length} are given. Narrow the query, or raise limit.`]
        : [];
    return { query, count: found.count, matches, notes: [...notes, ...found.notes] };
  },
});
