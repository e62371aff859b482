import * as z from 'zod';
import { Failure } from '../core/failure.ts';
import { file, look, selector } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...look,
  name: 'web_screenshot',
  title: 'Take a screenshot',
  deed: 'take a screenshot',
  description:
    'Picture of the viewport, one element, the full page or a downloaded file. For text, web_read is cheaper.',
  input: { selector: selector.optional(), full_page: z.boolean().optional(), file: file.optional() },
  output: 'image',
  step: 'never',
  logged: { selector: unquoted, full_page: true },
  run({ selector, full_page = false, file }, { onPage, callerSession }) {
    if (file === undefined) return onPage((page) => page.screenshot(selector, full_page));
    if (selector === undefined) return callerSession.showFile(file);
    throw new Failure('invalid_arguments', 'Give selector for a part of the page, or file for a download, not both.');
  },
});
