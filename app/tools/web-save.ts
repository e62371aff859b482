import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { chunkOf } from './paging.ts';
import { verbatimText, effects, fileName, readDefaults, reading, selector } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...readDefaults,
  name: 'web_save',
  title: 'Save as a file',
  verbPhrase: 'save a page or a file',
  description: 'Download the page as a PDF, or what a link, picture or canvas holds. read adds its text.',
  effect: 'changes',
  input: { selector: selector.optional(), name: fileName.optional(), read: z.boolean().optional() },
  output: { download: effects.download, ...reading },
  pageWords: { content: verbatimText },
  waitMs: ({ read }) => LIMITS.callMs + (read ? LIMITS.parseMs : 0),
  step: 'commits',
  logged: { selector: logSelector, read: true },
  async run({ selector, name, read }, { onPage, callerSession }) {
    const download = await onPage((page) => page.save(selector, name));
    if (!read) return { download };
    if (download.state !== 'completed')
      return { download, notes: ['It is not read, as it has not all come. Use web_read with file when it has.'] };
    try {
      const { text, notes } = await callerSession.readFile(download.name);
      return { download, ...chunkOf(text, 0, LIMITS.answerChars), notes };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { download, notes: [`The file was saved, but not read. ${error.message}`] };
    }
  },
});
