import * as z from 'zod';
import { parseModifier } from '../core/keys.ts';
import { action, oneOf } from './fields.ts';
import { each, matching, MODIFIER } from './logged.ts';
import { defineTool } from './tool.ts';
import { loggedWhere, where, whereOf } from './where.ts';

export default defineTool({
  ...action,
  name: 'web_click',
  title: 'Click',
  deed: 'click',
  description:
    'Click a selector, or x,y in the last screenshot. Like every action it waits, then reports changes (+ appeared, - went, ~ showed briefly) and any navigation, dialog, download or new_tab.',
  input: {
    ...where,
    button: oneOf(['left', 'right', 'middle']).optional(),
    count: z.int().min(1).max(3).optional(),
    modifiers: z.array(z.string()).max(4).optional(),
  },
  logged: {
    ...loggedWhere,
    button: true,
    count: true,
    modifiers: each(matching(new RegExp(`^(?:${MODIFIER})$`, 'i'))),
  },
  run({ button = 'left', count = 1, modifiers = [], ...given }, { onPage }) {
    const click = { target: whereOf(given), button, count, modifiers: modifiers.map((name) => parseModifier(name)) };
    return onPage((page) => page.click(click));
  },
});
