import * as z from 'zod';
import { parseAddress } from '#app/addresses/url.ts';
import { located, seconds } from './fields.ts';
import { logUrl } from './log-filters.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_login',
  title: 'Ask the user to sign in',
  verbPhrase: 'ask you to sign in',
  description:
    'Open url in a window for the user to sign in by hand; the session keeps the login. They see reason. On waiting_for_person, repeat the same call.',
  access: 'read',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  input: { url: z.string(), reason: z.string().max(2000).optional(), timeout_seconds: seconds(45) },
  output: located,
  step: 'never',
  logged: { url: logUrl, timeout_seconds: true },
  waitMs: (input) => input.timeout_seconds * 1000,
  run: ({ url, reason, timeout_seconds }, { callerSession, tab }) =>
    callerSession.handOver({ url: parseAddress(url), reason, waitMs: timeout_seconds * 1000 }, tab),
});
