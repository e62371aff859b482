import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { chunkOf } from './paging.ts';
import { verbatimText, file, located, readDefaults, reading, readMode, selector } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...readDefaults,
  name: 'web_read',
  title: 'Read the page',
  verbPhrase: 'read a page',
  description:
    'Read the page. text: what a person sees, as Markdown, with links [name @e1] and controls [role "name" @e2] in place. a11y: only links and controls. outline: headings and landmarks. article: main content only. Any selector is a ref (@e1), CSS or text=Words; a heading\'s ref reads its section. file: a download, by name. Continue from next_offset.',
  input: {
    mode: readMode.default('text'),
    selector: selector.optional(),
    file: file.optional(),
    offset: z.int().min(0).default(0),
    max_chars: z.int().min(1).max(LIMITS.longestAnswerChars).default(LIMITS.answerChars),
  },
  output: { ...located, mode: z.string(), ...reading },
  logged: { mode: true, selector: logSelector, offset: true, max_chars: true },
  pageWords: { content: verbatimText },
  waitMs: ({ file }) => (file === undefined ? LIMITS.callMs : LIMITS.fileMs),
  async run({ mode, selector, file, offset, max_chars }, { onPage, callerSession }) {
    if (file !== undefined && selector !== undefined)
      throw new Failure('invalid_arguments', 'Give selector for a part of the page, or file for a download, not both.');
    const { text, ...page } = await (file === undefined
      ? onPage((page) => page.read(mode, selector, offset > 0))
      : callerSession.readFile(file));
    if (offset > text.length)
      throw new Failure(
        'invalid_arguments',
        `offset ${offset} is past the end: there are ${text.length} characters. Read from 0.`,
      );
    return { ...page, mode: file === undefined ? mode : 'text', ...chunkOf(text, offset, max_chars) };
  },
});
