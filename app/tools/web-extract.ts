import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { takeFitting } from './paging.ts';
import { readDefaults, selector, tableOf } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...readDefaults,
  name: 'web_extract',
  title: 'Extract rows',
  verbPhrase: 'copy data from a page',
  description:
    'A row per element matching selector. fields maps names to "css" or "css@attribute" within it. A table needs no fields.',
  input: {
    selector,
    fields: z.record(z.string(), z.string()).optional(),
    limit: z.int().min(1).max(1000).default(100),
    offset: z.int().min(0).optional(),
  },
  output: { count: z.number(), rows: z.array(z.record(z.string(), z.string())), next_offset: z.number() },
  logged: { selector: logSelector, limit: true, offset: true },
  pageWords: { rows: { verbatim: true, lines: tableOf } },
  async run({ selector, fields, limit, offset = 0 }, { onPage }) {
    const named = fields && Object.keys(fields).length > 0 ? fields : undefined;
    const { count, rows: all, notes } = await onPage((page) => page.extract(selector, named, offset, limit));
    const rows = takeFitting(all, LIMITS.listChars);
    const end = offset + rows.length;
    return { count, rows, notes, ...(end < count && { next_offset: end }) };
  },
});
