import { effects, fileName, look, selector } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...look,
  name: 'web_save',
  title: 'Save as a file',
  deed: 'save a page or a file',
  description: 'Download the page as a PDF, or what a link, picture or canvas holds.',
  effect: 'changes',
  input: { selector: selector.optional(), name: fileName.optional() },
  output: { download: effects.download },
  step: 'commits',
  logged: { selector: unquoted },
  run: async ({ selector, name }, { onPage }) => ({ download: await onPage((page) => page.save(selector, name)) }),
});
