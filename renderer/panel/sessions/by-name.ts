import { sessionKey } from '#app/contract/session-key.ts';

/** In an order that use does not change, so that nothing moves under the pointer. */
export function byName<Named extends { name: string }>(items: Named[]): Named[] {
  return items.toSorted((one, other) => one.name.localeCompare(other.name));
}

/** The sessions that exist, and those of `keys` that do not yet: a rule or a setting can come before its session. */
export function sessionsWith(keys: Iterable<string>, sessions: { name: string }[]): [key: string, name: string][] {
  const names = new Map([...keys].map((key) => [key, key]));
  for (const { name } of sessions) names.set(sessionKey(name), name);
  return [...names].sort(([, one], [, other]) => one.localeCompare(other));
}
