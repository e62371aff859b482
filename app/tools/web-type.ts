import * as z from 'zod';
import { LIMITS } from '../contract/limits.ts';
import { action, selector } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...action,
  name: 'web_type',
  title: 'Type',
  deed: 'type',
  description:
    "Put exact text in a field or code editor, replacing what is there unless append, and verify it. submit presses Enter. Dates as YYYY-MM-DD. For the user's passwords use web_login.",
  input: {
    selector,
    text: z.string().max(LIMITS.typedChars),
    append: z.boolean().default(false),
    submit: z.boolean().default(false),
  },
  logged: { selector: unquoted, append: true, submit: true },
  run: ({ selector, text, append, submit }, { onPage }) =>
    onPage((page) => page.type(selector, text.toWellFormed(), { append, submit })),
});
