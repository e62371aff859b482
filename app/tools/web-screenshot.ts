import * as z from 'zod';
import { Failure } from '#app/base/failure.ts';
import { file, readDefaults, selector } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...readDefaults,
  name: 'web_screenshot',
  title: 'Take a screenshot',
  verbPhrase: 'take a screenshot',
  description:
    'Picture of the viewport, one element, the full page or a download (page: of a PDF). For text, web_read is cheaper.',
  input: {
    selector: selector.optional(),
    full_page: z.boolean().optional(),
    file: file.optional(),
    page: z.int().min(1).optional(),
  },
  output: 'image',
  step: 'never',
  logged: { selector: logSelector, full_page: true, page: true },
  run({ selector, full_page = false, file, page: number }, { onPage, callerSession }) {
    if (file === undefined && number !== undefined)
      throw new Failure(
        'invalid_arguments',
        'page needs file, a downloaded PDF. web_save downloads one that the tab shows.',
      );
    if (file === undefined) return onPage((page) => page.screenshot(selector, full_page));
    if (selector === undefined) return callerSession.showFile(file, number);
    throw new Failure('invalid_arguments', 'Give selector for a part of the page, or file for a download, not both.');
  },
});
