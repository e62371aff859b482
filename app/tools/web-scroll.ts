import { action, oneOf, selector } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...action,
  name: 'web_scroll',
  title: 'Scroll',
  deed: 'scroll',
  description:
    'Scroll the page or the pane holding selector; selector alone scrolls to it. Only needed for content that loads on scrolling.',
  access: 'read',
  effect: 'changes',
  input: {
    selector: selector.optional(),
    direction: oneOf(['up', 'down', 'left', 'right', 'top', 'bottom']).optional(),
  },
  logged: { selector: unquoted, direction: true },
  run: ({ selector, direction }, { onPage }) =>
    onPage((page) => page.scroll(selector, direction ?? (selector ? undefined : 'down'))),
});
