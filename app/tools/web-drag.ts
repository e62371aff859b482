import { action, selector } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...action,
  name: 'web_drag',
  title: 'Drag',
  deed: 'drag something',
  description: 'Drag selector onto the selector to.',
  input: { selector, to: selector },
  logged: { selector: unquoted, to: unquoted },
  run: ({ selector, to }, { onPage }) => onPage((page) => page.drag(selector, to)),
});
