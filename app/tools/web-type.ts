import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { actionDefaults, selector } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_type',
  title: 'Type',
  verbPhrase: 'type',
  description:
    "Put exact text in a field, editor or slider, and verify it. Replaces all, or only the text find, or appends. submit presses Enter. Dates as YYYY-MM-DD. For the user's passwords use web_login.",
  input: {
    selector,
    text: z.string().max(LIMITS.typedChars),
    append: z.boolean().default(false),
    find: z.string().min(1).max(LIMITS.typedChars).optional(),
    submit: z.boolean().default(false),
  },
  step: ({ submit }) => (submit ? 'commits' : 'prepares'),
  logged: { selector: logSelector, append: true, submit: true },
  run({ selector, text, append, find, submit }, { onPage }) {
    if (append && find !== undefined) throw new Failure('invalid_arguments', 'Give append or find, not both.');
    return onPage((page) => page.type({ selector, text: text.toWellFormed(), append, find, submit }));
  },
});
