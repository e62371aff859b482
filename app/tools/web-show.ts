import * as z from 'zod';
import { located, seconds } from './fields.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_show',
  title: 'Hand the page to the user',
  verbPhrase: 'ask for your help',
  description: 'Like web_login, on the current page: for a code, a CAPTCHA or a choice.',
  access: 'read',
  target: 'page',
  effect: 'changes',
  openWorld: true,
  input: { reason: z.string().max(2000).optional(), timeout_seconds: seconds(45) },
  output: located,
  step: 'never',
  logged: { timeout_seconds: true },
  waitMs: (input) => input.timeout_seconds * 1000,
  run: ({ reason, timeout_seconds }, { callerSession, tab }) =>
    callerSession.handOver({ reason, waitMs: timeout_seconds * 1000 }, tab),
});
