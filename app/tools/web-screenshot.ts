import * as z from 'zod';
import { look, selector } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...look,
  name: 'web_screenshot',
  title: 'Take a screenshot',
  deed: 'take a screenshot',
  description: 'Picture of the viewport, one element or the full page. For text, web_read is cheaper.',
  input: { selector: selector.optional(), full_page: z.boolean().optional() },
  output: 'image',
  logged: { selector: unquoted, full_page: true },
  run: (input, { onPage }) => onPage((page) => page.screenshot(input.selector, input.full_page ?? false)),
});
