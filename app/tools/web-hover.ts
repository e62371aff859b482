import { actionDefaults } from './fields.ts';
import { defineTool } from './tool.ts';
import { loggedWhere, where, whereOf } from './where.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_hover',
  title: 'Hover',
  verbPhrase: 'point at something',
  description: 'Move the pointer over a selector or x,y.',
  effect: 'changes',
  input: where,
  step: 'prepares',
  logged: loggedWhere,
  run(given, { onPage }) {
    const target = whereOf(given);
    return onPage((page) => page.hover(target));
  },
});
