import * as z from 'zod';
import { LIMITS } from '../contract/limits.ts';
import { parseAddress } from '../core/address.ts';
import { messageOf } from '../core/failure.ts';
import { navigation, seconds, writes } from './fields.ts';
import { redacted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_navigate',
  title: 'Open a page',
  deed: 'open a page',
  description:
    'Open a URL in a session (a named browser profile that keeps the user\'s logins; default "default") and wait until it is usable. ok: that page really loaded. Check loaded before web_read. On login_required use web_login. Remote callers cannot reach local addresses.',
  access: 'read',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  input: { url: z.string(), timeout_seconds: seconds(LIMITS.callMs / 1000) },
  output: { ...navigation, writes },
  step: 'opens',
  logged: { url: redacted, timeout_seconds: true },
  waitMs: (input) => input.timeout_seconds * 1000,
  run(input, { callerSession, tab }) {
    let url: URL;
    try {
      url = parseAddress(input.url);
    } catch (error) {
      callerSession.disown(tab, messageOf(error));
      throw error;
    }
    return callerSession.withPage({ tab, open: true }, (page) => page.navigate(url, input.timeout_seconds * 1000));
  },
  failure: (answer) => ({ loaded: false, ...answer }),
});
