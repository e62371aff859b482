/** Recognises a list's "next" and "previous" controls by their markup and labels. */
import type { FoundElement, PageReader } from '#app/interfaces/page-reader.ts';

const USABLE = ':not(:disabled, [aria-disabled=true], [class*=disabled], [class*=disabled] *)';
const CONTROL = ':is(a[href], button, [role=button])';

export const ANY_NEXT = `:is(a[href][rel~=next], :is(a[href], button):is([aria-label^=next i], [title^=next i]))${USABLE}`;

interface Direction {
  /** Selects the controls whose attributes name the direction. */
  marked: string;
  /** Words to search for, and the pattern that a control's whole label must then match. */
  words: string[];
  label: RegExp;
}

const BACK: Direction = {
  marked: `${CONTROL}${USABLE}:is([aria-label*=prev i], [title*=prev i])`,
  words: ['prev', 'newer', 'zurück', 'précédent', 'anterior', '‹', '«', '<', '←'],
  label:
    /^[\s‹«<←]*((show|go to) (the )?)?(prev(ious)?|newer|zurück|précédente?|anterior)( (page|results|entries|posts))?$|^[‹«<←]$/i,
};
const FORWARD: Direction = {
  marked: `${CONTROL}${USABLE}:is([rel~=next], [aria-label*=next i], [title*=next i])`,
  words: ['next', 'older', 'weiter', 'suivant', 'siguiente', '›', '»', '>', '→'],
  label:
    /^((show|go to) (the )?)?(next|older|weiter|suivante?|siguiente)( (page|results|entries|posts))?[\s›»>→]*$|^[›»>→]$/i,
};

type Finder = Pick<PageReader, 'find'>;

export function labelOf({ name, text }: FoundElement): string {
  return name ?? text.split(' (in:')[0] ?? '';
}

/** The ref of a "previous page" control. Undefined if `next` itself looks like one, as it may on a blog. */
export async function findPreviousControl(page: Finder, next: string): Promise<string | undefined> {
  return /prev|newer|[‹«←]/i.test(next) ? undefined : findControl(page, BACK);
}

export async function hasNextPage(page: Finder): Promise<boolean> {
  return (await findControl(page, FORWARD)) !== undefined;
}

async function findControl(page: Finder, { marked, words, label }: Direction): Promise<string | undefined> {
  const queries = [marked, ...words.map((word) => `${CONTROL}${USABLE}:has-text("${word}")`)];
  const found = await Promise.all(queries.map((query) => page.find(query, 20)));
  return found.flatMap(({ matches }) => matches).find((each) => label.test(labelOf(each).trim()))?.ref;
}
