import { actionDefaults, selector } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';
import { coordinate, loggedWhere, where, whereOf } from './where.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_drag',
  title: 'Drag',
  verbPhrase: 'drag something',
  description: 'Drag selector or x,y onto the selector to or to_x,to_y.',
  input: { ...where, to: selector.optional(), to_x: coordinate, to_y: coordinate },
  logged: { ...loggedWhere, to: logSelector, to_x: true, to_y: true },
  run({ to, to_x: x, to_y: y, ...given }, { onPage }) {
    const [from, onto] = [whereOf(given), whereOf({ selector: to, x, y }, 'to, or both to_x and to_y')];
    return onPage((page) => page.drag(from, onto));
  },
});
