/** Recognises a list's "next" and "previous" controls by their markup and labels. */
import type { FoundElement, PageReader } from '#app/interfaces/page-reader.ts';

const USABLE = ':not(:disabled, [aria-disabled=true], [class*=disabled], [class*=disabled] *)';
const CONTROL = ':is(a[href], button, [role=button])';
const BACK =
  /^[\s‹«<←]*((show|go to) (the )?)?(prev(ious)?|newer|zurück|précédente?|anterior)( (page|results|entries|posts))?$|^[‹«<←]$/i;
const BACK_WORDS = ['prev', 'newer', 'zurück', 'précédent', 'anterior', '‹', '«', '<', '←'];
const ANY_BACK = `${CONTROL}${USABLE}:is([aria-label*=prev i], [title*=prev i])`;

export const ANY_NEXT = `:is(a[href][rel~=next], :is(a[href], button):is([aria-label^=next i], [title^=next i]))${USABLE}`;

export function labelOf({ name, text }: FoundElement): string {
  return name ?? text.split(' (in:')[0] ?? '';
}

/** The ref of a "previous page" control. Undefined if `next` itself looks like one, as it may on a blog. */
export async function findPreviousControl(page: Pick<PageReader, 'find'>, next: string): Promise<string | undefined> {
  if (/prev|newer|[‹«←]/i.test(next)) return undefined;
  const queries = [ANY_BACK, ...BACK_WORDS.map((word) => `${CONTROL}${USABLE}:has-text("${word}")`)];
  const found = await Promise.all(queries.map((query) => page.find(query, 20)));
  return found.flatMap(({ matches }) => matches).find((each) => BACK.test(labelOf(each).trim()))?.ref;
}
