import { selectorString } from '#app/contract/page-recipes.ts';

/** A string in single or double quotes. */
export const QUOTED = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/;

/** Splits `A >> B` into its parts, and normalizes the text in each to double quotes. */
export function selectorParts(selector: string): string[] {
  const cuts = [...selector.matchAll(new RegExp(`(?<=[=(]\\s*)(?:${QUOTED.source})|>>`, 'g'))]
    .filter(([found]) => found === '>>')
    .map(({ index }) => index);
  const parts = [-2, ...cuts].map((cut, index) => selector.slice(cut + 2, cuts[index]).trim());
  const requoted = (words: string): string =>
    new RegExp(`^(?:${QUOTED.source})$`).test(words)
      ? words.startsWith('"')
        ? words
        : selectorString(words.slice(1, -1).replaceAll("\\'", "'"))
      : selectorString(words);
  const bare = new RegExp(
    String.raw`${QUOTED.source}|(?<=\[[\w-]+[*^$]?=)[^"'\]]+(?=\])|(?<=:has-text\()[^"'()]+(?=\))`,
    'g',
  );
  return (parts.includes('') ? [selector] : parts).map((part) => {
    const [, words] = /^text\s*=\s*([^]*)$/i.exec(part) ?? [];
    return words === undefined ? part.replace(bare, requoted) : `text=${requoted(words)}`;
  });
}
