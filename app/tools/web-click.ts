import * as z from 'zod';
import { Failure } from '../core/failure.ts';
import { parseModifier } from '../core/keys.ts';
import { action, oneOf, selector } from './fields.ts';
import { each, matching, MODIFIER, unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...action,
  name: 'web_click',
  title: 'Click',
  deed: 'click',
  description:
    'Click a selector, or x,y in the last screenshot. Like every action it waits, then reports changes (+ appeared, - went, ~ showed briefly) and any navigation, dialog, download or new_tab.',
  input: {
    selector: selector.optional(),
    x: z.number().min(0).optional(),
    y: z.number().min(0).optional(),
    button: oneOf(['left', 'right', 'middle']).optional(),
    count: z.int().min(1).max(3).optional(),
    modifiers: z.array(z.string()).max(4).optional(),
  },
  logged: {
    selector: unquoted,
    x: true,
    y: true,
    button: true,
    count: true,
    modifiers: each(matching(new RegExp(`^(?:${MODIFIER})$`, 'i'))),
  },
  run({ selector, x, y, button = 'left', count = 1, modifiers = [] }, { onPage }) {
    const point = x !== undefined && y !== undefined ? { x, y } : undefined;
    const target = selector ?? point;
    if (!target || (selector && point))
      throw new Failure('invalid_arguments', 'Give either selector, or both x and y.');
    const click = { target, button, count, modifiers: modifiers.map((name) => parseModifier(name)) };
    return onPage((page) => page.click(click));
  },
});
