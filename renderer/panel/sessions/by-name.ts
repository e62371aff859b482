import { sessionKey } from '#app/contract/session-key.ts';

/** Sorts by name rather than by last use, so that nothing moves under the pointer. */
export function sortedByName<Named extends { name: string }>(items: Named[]): Named[] {
  return items.toSorted((one, other) => one.name.localeCompare(other.name));
}

/**
 * The existing sessions plus any others in `keys`, since a rule or a setting can name a session that does not exist.
 */
export function sessionsIncluding(keys: Iterable<string>, sessions: { name: string }[]): [key: string, name: string][] {
  const names = new Map([...keys].map((key) => [key, key]));
  for (const { name } of sessions) names.set(sessionKey(name), name);
  return [...names].sort(([, one], [, other]) => one.localeCompare(other));
}
