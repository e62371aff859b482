/** Describes a call for the user to approve, when its app is set to ask before each call. */
import type { Fact } from '#app/contract/confirmations.ts';
import type { CallerSession, CallScope, Preview } from '#app/interfaces/browser.ts';
import type { CallRequest } from '#app/interfaces/oversight.ts';
import { clip } from '#app/base/text.ts';
import { ignore } from '#app/base/async.ts';
import type { Tool } from '#app/tools/tool.ts';
import { MASK, MAX_VALUE_CHARS } from '#app/writes/request-preview.ts';
import { canonicalJson } from './jobs.ts';

const LABELS: Record<string, string> = { url: 'Address', js: 'Script', values: 'Choice', selector: 'Looks for' };

export async function describeCall(
  tool: Tool,
  { session: _session, tab, ...input }: Record<string, unknown>,
  callerSession: CallerSession,
  scope: CallScope,
): ReturnType<CallRequest['describe']> {
  const selector = typeof input.selector === 'string' ? input.selector : undefined;
  const preview = async (): Promise<Preview> =>
    callerSession.withPage({ tab: tab as string | undefined }, (page) => page.preview(selector));
  const page: Partial<Preview> =
    (tool.target === 'page' && tool.step !== 'opens' && (await preview().catch(ignore))) || {};
  const { site = URL.parse(String(input.url))?.origin ?? '', control, facts = [], sends = [], picture, secret } = page;
  const given = Object.entries(input).flatMap(([key, value]): Fact[] => {
    if (value === false || (key === 'selector' && control)) return [];
    const text = [value]
      .flat()
      .map((each) => (typeof each === 'string' ? each : JSON.stringify(each)))
      .join(', ');
    const name = LABELS[key] ?? key.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
    if (secret && key === 'text') return [{ name, value: MASK }];
    return [{ name, value: value === true ? 'yes' : clip(scope.secrets.redact(text), MAX_VALUE_CHARS) }];
  });
  return {
    // The key includes the control, because the same selector may match a different one by the time the call is
    // repeated.
    exact: canonicalJson([input, tab, site, control, facts, sends]),
    change: { site, verbPhrase: tool.verbPhrase, control, facts: [...given, ...facts], sends, picture, rules: [] },
  };
}
