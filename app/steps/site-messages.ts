/** Classifies and compares a site's messages by their wording. */
import type { Message } from '#app/contract/page-recipes.ts';
import { looksRandom } from '#app/secrets/redact-url.ts';

const COMPLAINT =
  /\b(errors?|fail(ed|ure)?|invalid|required|can ?not|can['’]t|could ?n[o'’]t|unable|denied|declined|insufficient|duplicate|not (allowed|valid|saved|sent|permitted|found)|does(n['’]t| not) exist|already (exists?|taken|in use|been)|must|refused|rejected|wrong)\b/i;
const SUCCESS =
  /(?<!\b(not|never|n['’]t|already|be)\s(been\s|be\s)?)\b(success(ful(ly)?)?|saved|sent|paid|created|added|updated|changed|deleted|accepted|received|completed|queued|recorded)\b/i;
/** Errors after which even the site may not know whether the change was made. */
const UNSURE =
  /\b(time[d ]*out|gateway|network|connection|server error|internal|unexpected|unknown|went wrong|unavailable|try again|5\d\d)\b/i;
const NEGATION = /\b(not|no|never|nothing|none|nicht|keine?|pas|aucune?)\b|n['’]t\b/i;
const NOTHING_FOUND =
  /\b(no|0|zero) (\w+ )?\w+s\b|\bno (data|match|result)|\bnothing (\w+ )?(found|here|to|match)|\b(empty|none found|not found|keine|aucune?|ningún|nessun[oa]?|geen|nenhuma?)\b/i;
const NAMES_A_SECRET =
  /\b(token|key|password|passcode|secret|code|pin)\b(?:\s+(?:is|was))?\s*[:=]?\s*\S*\d\S*|\b(token|key|password|passcode|secret)\s*(is:?|:)\s*\S+/gi;

/** Removes quoted text: a confirmation may quote a record's name, which can contain any word. */
function unquoted(text: string): string {
  return text.replace(/[“"«][^”"»]*[”"»]/g, '…');
}

export function isErrorMessage({ text, markedAsError }: Message): boolean {
  return (
    markedAsError === true ||
    COMPLAINT.test(unquoted(text).replace(/\b(no|0|without) errors?\b|can ?not be undone/gi, ''))
  );
}

export function reportsSuccess(text: string): boolean {
  return SUCCESS.test(unquoted(text));
}

/**
 * Whether a message that has gone still tells a step's result. "Saving…" does not, and neither does a "Saved" that the
 * page took away again, which may have been premature.
 */
export function tellsResult(message: Message): boolean {
  return isErrorMessage(message) || (message.gone === 'left' && reportsSuccess(message.text));
}

function isOnlyRemarks(complaints: Message[]): boolean {
  return complaints.some(({ markedAsInfo }) => markedAsInfo) && !complaints.some(({ markedAsError }) => markedAsError);
}

/** Whether the messages say, with no room for doubt, that the site has not made the change. */
export function isClearRefusal(messages: Message[]): boolean {
  return (
    messages.some(isErrorMessage) &&
    // A site may remark that a record "already exists", and save it all the same.
    !isOnlyRemarks(messages.filter(isErrorMessage)) &&
    !messages.some(
      ({ text }) =>
        reportsSuccess(text) || (UNSURE.test(unquoted(text)) && !/\b(invalid|required|correct)\b/i.test(text)),
    )
  );
}

/** Whether it only counts a list's rows, as in "Showing 1 to 20 of 82", which may change even if a step fails. */
export function isListPosition(text: string): boolean {
  const numbers = /^\D*(\d+)(?: ?[-–] ?| \p{L}+ )(\d+)(?: ?\/ ?| \p{L}+ )(\d+)(?![-/:.]?\d)/u.exec(
    text.replace(/(?<=\d)[.,\s](?=\d{3}\b)/g, ''),
  );
  const [first = 1, last = 0, total = 0] = numbers?.slice(1).map(Number) ?? [];
  // Only an empty list starts at 0, unlike "Imported 0 of 3 in 5 seconds".
  const isRange = first <= last && last <= total && (first > 0 || total === 0);
  return isRange && !reportsSuccess(text) && !isErrorMessage({ text });
}

export function saysNothingFound(text: string): boolean {
  return NOTHING_FOUND.test(text);
}

/** The stems of the words that stay the same between items, which excludes names and numbers. */
function fixedWords(text: string): string[] {
  const words = unquoted(text).match(/[\p{L}\p{N}@._-]*[\p{L}\p{N}]/gu) ?? [];
  const isFixed = (word: string, index: number): boolean =>
    /^\p{L}+$/u.test(word) && (index === 0 || !/^\p{Lu}/u.test(word));
  return words.filter(isFixed).map(stemOf);
}

function stemOf(word: string): string {
  return word
    .toLowerCase()
    .replace(/(?<=..)(e?s)$/, '')
    .replace(/^(was|wa|were|is|are|ha|have)$/, 'be');
}

/** Whether `text` is the saved message, apart from the item's names and numbers. */
export function isSameMessage(saved: string, text: string): boolean {
  const wanted = fixedWords(saved);
  const found = new Set((text.match(/\p{L}+/gu) ?? []).map(stemOf));
  // The first word has a capital whether or not it is a name.
  const needed = wanted.length > 2 ? wanted.slice(1) : wanted;
  return (
    needed.every((word) => found.has(word)) &&
    (NEGATION.test(unquoted(saved)) || !NEGATION.test(unquoted(text).replace(/(?<=\p{L}.*)\p{Lu}\p{L}*/gu, '')))
  );
}

/** Whether a count that was not 0 in the saved message is 0 now, as in "0 rows affected". */
export function countBecameZero(saved: string, text: string): boolean {
  const counts = (words: string): [string, number][] =>
    [
      ...unquoted(words).matchAll(
        /(?:(\p{L}+)[\s:=]+)?(?<![\w.,#/-])(\d+|[Nn]o(?= ))(?![\w/-]|[.,:]\d)(?:\s+(\p{L}+))?/gu,
      ),
    ].map(([, before = '', number, after]) => [stemOf(after ?? before), Number(number) || 0]);
  const now = counts(text);
  return counts(saved).some(([noun, number], index) => {
    const [, value] = now[index]?.[0] === noun ? now[index] : (now.find(([other]) => other === noun) ?? []);
    return number !== 0 && value === 0;
  });
}

/** Masks tokens and passwords in a site's message, so that no recipe or run record stores one. */
export function withoutSecrets(text: string): string {
  return text
    .replace(NAMES_A_SECRET, (_all, one?: string, other?: string) => `${one ?? other} …`)
    .replace(/[\w+/=-]{16,}/g, (word) => (looksRandom(word) ? '…' : word));
}
