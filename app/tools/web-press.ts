import * as z from 'zod';
import { parseKeys } from '#app/input/keys.ts';
import { actionDefaults, selector } from './fields.ts';
import { logIfMatches, MODIFIER, logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

const NAMED_KEY = 'Enter|Tab|Escape|Backspace|Delete|Home|End|Page(?:Up|Down)|Arrow(?:Up|Down|Left|Right)|F\\d\\d?';
/** Keys that are safe to log because they type no text. A letter with only Shift or Alt still types. */
const LOGGABLE_KEYS = new RegExp(
  `^(?:(?:(?:${MODIFIER})\\+){0,4}(?:${NAMED_KEY})|(?:Mod|Control|Ctrl|Meta|Cmd|Command)\\+(?:Shift\\+)?[a-z])$`,
  'i',
);

export default defineTool({
  ...actionDefaults,
  name: 'web_press',
  title: 'Press keys',
  verbPhrase: 'press keys',
  description: 'Press keys, such as Enter, Mod+a or "Tab Tab Space", on selector or whatever has focus.',
  input: { keys: z.string().min(1).max(1000), selector: selector.optional() },
  logged: { selector: logSelector, keys: logIfMatches(LOGGABLE_KEYS) },
  run({ keys, selector }, { onPage }) {
    const presses = parseKeys(keys);
    return onPage((page) => page.press(presses, selector));
  },
});
