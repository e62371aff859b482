import { actionDefaults, oneOf } from './fields.ts';
import { defineTool } from './tool.ts';
import { loggedWhere, where, whereOf } from './where.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_scroll',
  title: 'Scroll',
  verbPhrase: 'scroll',
  description:
    'Scroll the page or the pane at selector or x,y; selector alone scrolls to it. Only needed for content that loads on scrolling.',
  access: 'read',
  effect: 'changes',
  input: {
    ...where,
    direction: oneOf(['up', 'down', 'left', 'right', 'top', 'bottom']).optional(),
  },
  step: 'prepares',
  logged: { ...loggedWhere, direction: true },
  run({ direction, ...given }, { onPage }) {
    const target = (given.selector ?? given.x ?? given.y) === undefined ? undefined : whereOf(given);
    return onPage((page) => page.scroll(target, direction ?? (given.selector ? undefined : 'down')));
  },
});
