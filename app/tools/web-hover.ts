import { action, selector } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...action,
  name: 'web_hover',
  title: 'Hover',
  deed: 'point at something',
  description: 'Move the pointer over an element.',
  effect: 'changes',
  input: { selector },
  logged: { selector: unquoted },
  run: ({ selector }, { onPage }) => onPage((page) => page.hover(selector)),
});
