/** Identifies items by their values, so that the same item is recognized in another list. */
import { hash } from 'node:crypto';

export type Values = Record<string, string>;

/** Ignores differences in whitespace and in how accents are encoded. */
export function identityOf(values: Values): string {
  const given = Object.entries(values).map(([name, value]) => [name, value.trim().replace(/\s+/g, ' ')]);
  return JSON.stringify(
    given.filter(([, value]) => value).sort(([one = ''], [other = '']) => (one < other ? -1 : 1)),
  ).normalize();
}

/** A key per item, to match items across lists. Duplicates may be intended, so each key counts its occurrence. */
export function keysOf(items: Values[]): string[] {
  const seen = new Map<string, number>();
  return items.map(identityOf).map((identity) => {
    seen.set(identity, (seen.get(identity) ?? 0) + 1);
    return `${seen.get(identity)} ${identity}`;
  });
}

/** The numbers of the items that duplicate an earlier item. */
export function repeatsIn(items: Values[]): number[] {
  return keysOf(items).flatMap((key, index) => (key.startsWith('1 ') ? [] : index + 1));
}

/** A hash of the items that ignores their order and how their file was saved. */
export function listDigest(items: Values[]): string {
  return hash('sha256', keysOf(items).sort().join('\n'));
}

/** Maps each item's key to its index. */
export function indexByKey(items: Values[]): Map<string, number> {
  return new Map(keysOf(items).map((key, index) => [key, index]));
}
