import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { actionDefaults, effects } from './fields.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_eval',
  title: 'Run JavaScript',
  verbPhrase: 'run a script',
  description: 'Run JavaScript in the page; value is the last expression, awaited. A last resort.',
  access: 'eval',
  input: { js: z.string().min(1).max(LIMITS.typedChars) },
  output: {
    value: z.unknown().meta({
      description: 'Any JSON value',
      anyOf: ['string', 'number', 'boolean', 'object', 'array', 'null'].map((type) => ({ type })),
    }),
    ...effects,
  },
  logged: {},
  pageWords: {
    value: {
      verbatim: true,
      lines: (value) => [`value: ${typeof value === 'string' ? value : JSON.stringify(value)}`],
    },
    ...actionDefaults.pageWords,
  },
  run: ({ js }, { onPage }) => onPage((page) => page.evaluate(js)),
});
