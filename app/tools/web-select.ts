import { actionDefaults, selector, strings } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_select',
  title: 'Choose options',
  verbPhrase: 'choose from a list',
  description:
    'Choose exactly these options, by label or value in a native or custom dropdown; it opens the dropdown itself.',
  input: { selector, values: strings(100) },
  step: 'prepares',
  logged: { selector: logSelector },
  run: ({ selector, values }, { onPage }) => onPage((page) => page.select(selector, values)),
});
