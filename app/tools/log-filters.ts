/** Filters that decide what the call log may store of free-text inputs. */
import { NOT_KEPT, type LogFilter } from '#app/interfaces/oversight.ts';
import { redactUrl } from '#app/secrets/redact-url.ts';
import { clip } from '#app/base/text.ts';

export const MODIFIER = 'Mod|Control|Ctrl|Meta|Cmd|Command|Alt|Option|Shift';

export const logUrl: LogFilter = (url) => typeof url === 'string' && redactUrl(url);

/** Cuts a selector where a quotation starts, since it may quote the page (`text=…`) or a field (`[value="…"]`). */
export const logSelector: LogFilter = (selector) =>
  typeof selector === 'string' && clip(selector.slice(0, 400).replace(/([="'“(]).*/s, '$1…'), 160).toWellFormed();

export function logIfMatches(pattern: RegExp): LogFilter {
  return (value) => typeof value === 'string' && pattern.test(value) && value;
}

export function logEach(keep: LogFilter): LogFilter {
  return (list) => Array.isArray(list) && list.slice(0, 25).map((item) => keep(item) || NOT_KEPT);
}
