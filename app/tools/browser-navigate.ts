import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { parseAddress } from '#app/addresses/url.ts';
import { located, oneOf, writes } from './fields.ts';
import { logUrl } from './log-filters.ts';
import { defineTool } from './tool.ts';

const CODES: Record<string, string> = {
  domain_blocked: 'Navigation blocked',
  nav_timeout: 'NavigationTimeout',
  nav_failed: 'NavigationFailed',
  nav_download: 'NavigationFailed',
  invalid_url: 'NavigationFailed',
  invalid_arguments: 'NavigationFailed',
};

export default defineTool({
  name: 'browser_navigate',
  title: 'Open a page and wait for a load event',
  verbPhrase: 'open a page',
  description:
    'Open a full URL in session "default", waiting for exactly wait_until. Use it (or web_navigate) before the other tools. Where an allowlist is set, only allowlisted domains can be reached.',
  access: 'read',
  target: 'default-session',
  effect: 'destroys',
  openWorld: true,
  input: {
    url: z.url().trim(),
    wait_until: oneOf(['load', 'domcontentloaded', 'networkidle']).default('load'),
    timeout_ms: z.number().positive().max(LIMITS.longestCallMs).optional(),
  },
  output: { ...located, status_code: z.number(), reason: z.string(), writes },
  step: 'opens',
  asStep: ({ url }) => ({ tool: 'web_navigate', input: { url } }),
  logged: { url: logUrl, wait_until: true, timeout_ms: true },
  waitMs: (input, navigationTimeoutMs) => input.timeout_ms ?? navigationTimeoutMs,
  async run(input, { callerSession, navigationTimeoutMs }) {
    const address = parseAddress(input.url);
    const timeoutMs = input.timeout_ms ?? navigationTimeoutMs;
    const { url, title, status_code, error, message, notes } = await callerSession.withPage({ open: true }, (page) =>
      page.load(address, input.wait_until, timeoutMs),
    );
    if (error === 'nav_timeout') {
      return {
        error,
        message: `${address.href} did not reach ${input.wait_until} within ${timeoutMs} ms. Raise timeout_ms, or wait for an earlier event.`,
      };
    }
    if (error && !/^(http_error|login_required|nav_blank)$/.test(error)) return { error, message };
    return { ok: status_code !== undefined && status_code >= 200 && status_code < 300, url, title, status_code, notes };
  },
  failure: ({ error, message }) => ({ error: CODES[error] ?? error, reason: message }),
});
