import * as z from 'zod';
import { Failure } from '#app/base/failure.ts';
import { readDefaults, oneOf, seconds, selector } from './fields.ts';
import { logUrl, logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...readDefaults,
  name: 'web_wait_for',
  title: 'Wait for something',
  verbPhrase: 'wait for a page',
  description:
    'Wait for a selector or text to be visible or hidden, or for the address to contain url (* is a wildcard). Actions already wait for their effects.',
  input: {
    selector: selector.optional(),
    text: selector.optional(),
    url: selector.optional(),
    state: oneOf(['visible', 'hidden']).default('visible'),
    timeout_seconds: seconds(15),
  },
  output: { url: z.string(), waited_ms: z.number() },
  logged: { selector: logSelector, url: logUrl, state: true, timeout_seconds: true },
  waitMs: (input) => input.timeout_seconds * 1000,
  run({ selector, text, url, state, timeout_seconds }, { onPage }) {
    if (!(selector ?? text ?? url))
      throw new Failure('invalid_arguments', 'Give a selector, a text or a url to wait for.');
    return onPage((page) =>
      page.waitFor({ selector, text, url, visible: state === 'visible', timeoutMs: timeout_seconds * 1000 }),
    );
  },
});
