/** Replaces the example values in a step's arguments with `{{name}}` placeholders. */
import { selectorString } from '#app/contract/page-recipes.ts';
import { mapStrings, type Fields, type TextKind, type Values } from '../placeholders.ts';
import { QUOTED, selectorParts } from '../selector-parts.ts';

/** Replaces each value that occurs as whole words with its placeholder, longest value first. */
export function insertPlaceholdersInText(text: string, values: Values, kind: TextKind = 'text'): string {
  const spellings = [...values]
    .flatMap(([name, value]) => spellingsOf(value, kind).map((spelling) => ({ name, spelling })))
    .sort((one, other) => other.spelling.length - one.spelling.length);
  const alternatives = spellings.map(({ spelling }) => `(${asWholeWords(spelling)})`);
  const pattern = new RegExp([...alternatives, '\\{\\{'].join('|'), kind === 'selector' ? 'giu' : 'gu');
  const origin = kind === 'address' ? (/^\s*(?:\w+:\/\/)?[^/?#]*/.exec(text)?.[0] ?? '') : '';
  return text.replace(pattern, (found: string, ...groups: unknown[]) => {
    const { name } = spellings.find((_, index) => groups[index] !== undefined) ?? {};
    const at = groups[spellings.length] as number;
    if (!name) return '{{}}';
    // Never replace a part of the origin, such as "1" in 127.0.0.1 or "mail" in mail.example.com.
    if (at < origin.length && (at > 0 || found.length < origin.length)) return found;
    const isPath = kind === 'address' && at > 0 && found.includes('/') && !text.slice(0, at).includes('?');
    return `{{${name}${isPath ? ':path' : ''}}}`;
  });
}

function spellingsOf(value: string, kind: TextKind): string[] {
  if (kind === 'text') return [value];
  if (kind === 'selector') return [selectorString(value.trim()).slice(1, -1)];
  const inForm = new URLSearchParams({ v: value }).toString().slice(2);
  return [...new Set([value, encodeURIComponent(value), encodeURI(value), inForm])];
}

/**
 * A pattern for `words` between word boundaries. Scripts without spaces, such as Chinese and Thai, need no boundary.
 */
function asWholeWords(words: string): string {
  const letter = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}]`;
  const [starts, ends] = [new RegExp(`^${letter}`, 'u'), new RegExp(`${letter}$`, 'u')].map((edge) => edge.test(words));
  const before = starts ? String.raw`(?:(?<!${letter}|%(?=[\dA-F]{2})|\d[.,](?=\d))|(?<=%[\dA-F]{2}))` : '';
  const after = ends ? String.raw`(?!${letter}|(?<=\d)[.,]\d)` : '';
  return before + RegExp.escape(words) + after;
}

/** Only quoted text and ids in a selector can hold a value; tags, classes and roles cannot. */
function insertPlaceholdersInSelector(selector: string, values: Values): string {
  const words = new RegExp(String.raw`(\[(?:at|column|cell|type|class|role)=)?(${QUOTED.source})|#[\w-]+`, 'g');
  return selectorParts(selector)
    .map((part) =>
      part.replace(words, (found, structural?: string, quoted?: string) => {
        const isFieldName = quoted && !part.startsWith('role=') && part.includes(`[name=${quoted}`);
        return (structural ?? isFieldName) ? found : insertPlaceholdersInText(found, values, 'selector');
      }),
    )
    .join(' >> ');
}

export function insertPlaceholders(input: Fields, values: Values): Fields {
  return mapStrings(input, (text, kind, isNumber) => {
    if (!isNumber)
      return kind === 'selector'
        ? insertPlaceholdersInSelector(text, values)
        : insertPlaceholdersInText(text, values, kind);
    const [name] = [...values].find(([, value]) => value === text) ?? [];
    return name ? `{{${name}:number}}` : Number(text);
  });
}
