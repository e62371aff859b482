import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { parseAddress } from '#app/addresses/url.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { chunkOf } from './paging.ts';
import { verbatimText, navigation, reading, readMode, seconds, writes } from './fields.ts';
import { logUrl } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_navigate',
  title: 'Open a page',
  verbPhrase: 'open a page',
  description:
    'Open a URL in a session (a named browser profile that keeps the user\'s logins; default "default") and wait until it is usable. ok: that page really loaded. read adds its content, as web_read. On login_required use web_login. Remote callers cannot reach local addresses.',
  access: 'read',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  step: 'opens',
  input: { url: z.string(), read: readMode.optional(), timeout_seconds: seconds(LIMITS.callMs / 1000) },
  output: { ...navigation, ...reading, writes },
  pageWords: { content: verbatimText },
  logged: { url: logUrl, read: true, timeout_seconds: true },
  waitMs: (input) => input.timeout_seconds * 1000,
  run(input, { callerSession, tab }) {
    let url: URL;
    try {
      url = parseAddress(input.url);
    } catch (error) {
      callerSession.markStale(tab, messageOf(error));
      throw error;
    }
    return callerSession.withPage({ tab, open: true }, async (page) => {
      const verdict = await page.navigate(url, input.timeout_seconds * 1000);
      if (!input.read || !verdict.loaded || verdict.dialog) return verdict;
      const { text, notes = [] } = await page.read(input.read, undefined, false).catch((error: unknown) => {
        if (!(error instanceof Failure)) throw error;
        return { text: undefined, notes: [`The page loaded, but was not read. ${error.message}`] };
      });
      const content = text === undefined ? {} : chunkOf(text, 0, LIMITS.answerChars);
      return { ...verdict, ...content, notes: [...(verdict.notes ?? []), ...notes] };
    });
  },
  failure: (answer) => ({ loaded: false, ...answer }),
});
