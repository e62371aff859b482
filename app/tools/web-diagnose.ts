import * as z from 'zod';
import { readDefaults } from './fields.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...readDefaults,
  name: 'web_diagnose',
  title: 'List recent errors',
  verbPhrase: 'see a page’s errors',
  description: 'Recent console errors and failed or blocked requests.',
  input: { limit: z.int().min(1).max(200).default(20) },
  output: { count: z.number(), entries: z.array(z.object({ kind: z.string(), text: z.string() })) },
  step: 'never',
  logged: { limit: true },
  pageWords: { entries: { lines: (entries) => entries.map(({ kind, text }) => `${kind}: ${text}`) } },
  async run({ limit }, { onPage }) {
    const problems = await onPage(async (page) => page.problems());
    const notes = problems.length > limit ? [`Only the last ${limit} are given. Raise limit for more.`] : [];
    return { count: problems.length, entries: problems.slice(-limit), notes };
  },
});
