/** Turns the forms that the user filled in into steps that can be replayed, and matches forms against them. */
import { isIPv4 } from 'node:net';
import type { FormEntry, SignInForm } from '#app/contract/page-sign-in.ts';

/** Enough for a button that leads to a provider, a user name before or after it, and the password. */
const MAX_STEPS = 4;

/** Whether traffic to the address is safe from eavesdroppers: https, or loopback. */
export function isPrivateChannel(address: string): boolean {
  const { protocol, hostname = '' } = URL.parse(address) ?? {};
  const isLoopback = /^\[::1\]$|(^|\.)localhost$/.test(hostname) || (isIPv4(hostname) && hostname.startsWith('127.'));
  return protocol === 'https:' || (protocol === 'http:' && isLoopback);
}

export function passwordOf({ fields, values }: FormEntry): string | undefined {
  return values[fields.findIndex(({ kind }) => kind === 'password')] || undefined;
}

/** Whether the form wants something that cannot be replayed, such as a one-time code. */
export function asksForCheck({ fields }: SignInForm): boolean {
  return fields.some(({ kind }) => kind === 'check');
}

/** The user name: the value of a field that is named like one, or else of the last text field before the password. */
export function nameIn(steps: FormEntry[]): string | undefined {
  const typed = steps.flatMap(({ fields, values }) => fields.map((field, at) => ({ ...field, value: values[at] })));
  const beforePassword = typed.slice(
    0,
    typed.findIndex(({ kind }) => kind === 'password'),
  );
  const names = beforePassword.filter(({ kind, value }) => kind === 'text' && value);
  return (names.findLast(({ name }) => /user|login|mail|account|ident/i.test(name)) ?? names.at(-1))?.value;
}

/** Some providers put an id for each sign-in into the form's path. */
function withoutIds(action: string): string {
  const url = URL.parse(action);
  const segments = url?.pathname.replace(/;[^/]*/g, '').split('/');
  return url ? url.origin + segments?.map((each) => (/^\d+$|^[\w-]{16,}$/.test(each) ? '*' : each)).join('/') : action;
}

export function isSameForm(one: SignInForm, other: SignInForm): boolean {
  const fingerprint = ({ origin, method, fields }: SignInForm): string =>
    JSON.stringify([origin, method, fields.map(({ name, kind }) => [name, kind])]);
  const isSameTarget = (one.staysHere && other.staysHere) || withoutIds(one.action) === withoutIds(other.action);
  return isSameTarget && fingerprint(one) === fingerprint(other);
}

/** Appends an entry. Returning to a form discards the earlier try at it, and all that followed. */
export function withEntry(entries: FormEntry[], entry: FormEntry): FormEntry[] {
  const isPress = entry.fields.length === 0;
  const earlier = isPress ? -1 : entries.findLastIndex((each) => isSameForm(each, entry));
  return [...(earlier < 0 ? entries : entries.slice(0, earlier)), entry].slice(-50);
}

/** The steps up to the last password. Undefined if they cannot be replayed, or not safely. */
export function repeatableSteps(entries: FormEntry[]): FormEntry[] | undefined {
  const end = entries.findLastIndex(passwordOf);
  const last = entries[end];
  if (!last || asksForCheck(last) || last.fields.filter(({ kind }) => kind === 'password').length > 1) return undefined;
  const steps = [last];
  for (const entry of entries.slice(0, end).reverse()) {
    if (steps.length === MAX_STEPS || passwordOf(entry) || asksForCheck(entry)) break;
    // A button counts only if it led to another origin. Otherwise it may have chosen a language or closed a notice.
    if (entry.fields.length > 0 || entry.origin !== steps[0]?.origin) steps.unshift(entry);
  }
  const isSafe = ({ origin, action, fields }: FormEntry): boolean =>
    fields.length === 0 || (isPrivateChannel(origin) && (isPrivateChannel(action) || !action.startsWith('http')));
  return steps.every(isSafe) && nameIn(steps) !== undefined ? steps : undefined;
}
