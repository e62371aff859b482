import * as z from 'zod';
import { Failure } from '#app/base/failure.ts';
import { parseModifier } from '#app/input/keys.ts';
import { actionDefaults, oneOf } from './fields.ts';
import { logEach, logIfMatches, MODIFIER } from './log-filters.ts';
import { defineTool } from './tool.ts';
import { loggedWhere, where, whereOf } from './where.ts';

const MAX_HOLD_MS = 10_000;

export default defineTool({
  ...actionDefaults,
  name: 'web_click',
  title: 'Click',
  verbPhrase: 'click',
  description:
    'Click a selector, or x,y in the last screenshot. checked: end in this state. Like every action it waits, then reports changes (+ appeared, - went, ~ showed briefly) and any navigation, dialog, download or new_tab.',
  input: {
    ...where,
    button: oneOf(['left', 'right', 'middle']).optional(),
    count: z.int().min(1).max(3).optional(),
    modifiers: z.array(z.string()).max(4).optional(),
    checked: z.boolean().optional(),
    hold_ms: z.int().min(0).max(MAX_HOLD_MS).optional(),
  },
  logged: {
    ...loggedWhere,
    button: true,
    count: true,
    checked: true,
    hold_ms: true,
    modifiers: logEach(logIfMatches(new RegExp(`^(?:${MODIFIER})$`, 'i'))),
  },
  run({ button = 'left', count = 1, modifiers = [], checked, hold_ms, ...given }, { onPage }) {
    if (checked !== undefined && (button !== 'left' || count > 1))
      throw new Failure('invalid_arguments', 'checked takes one left click. Leave out button and count.');
    const click = { target: whereOf(given), button, count, modifiers: modifiers.map((name) => parseModifier(name)) };
    return onPage((page) => page.click({ ...click, checked, holdMs: hold_ms || undefined }));
  },
});
