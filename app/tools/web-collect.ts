import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { ErrorCode } from '#app/contract/errors.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { narrowed } from '#app/contract/page-recipes.ts';
import { BYTE_ORDER_MARK, csvOf } from '#app/files/csv.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { ANY_NEXT, labelOf, wayBack } from './pagers.ts';
import { takeFitting } from './paging.ts';
import { count, quote } from '#app/base/text.ts';
import { LEADING_REF, PAGE_NUMBER } from '#app/steps/call-history.ts';
import { effects, fileName, selector, several, tableOf } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool, type ToolContext } from './tool.ts';

type Row = Record<string, string>;
type Answer = Effects & { ok: boolean; error?: ErrorCode; message?: string; rows?: Row[]; next_offset?: number };

const SHOWN_ROWS = 5;
const MAX_ROWS = 100_000;

/** Replaces a leading ref with a selector, because a ref is not valid on the next page. */
async function lasting(given: string, purpose: 'act' | 'look', { onPage }: ToolContext): Promise<string> {
  const ref = LEADING_REF.exec(given)?.[0];
  const found = ref && (await onPage((page) => page.lasting(ref, purpose)));
  if (!ref || !found) return given;
  const { target, rivals, anchors, byMarkup } = found.loose && found.loose.within === undefined ? found.loose : found;
  const anchor = anchors.find((each) => each.rivals.length === 0 && !each.isRow);
  const isEnough = purpose === 'act' || rivals.length === 0;
  const stable = isEnough ? target : (byMarkup ?? (anchor && narrowed(target, [anchor])));
  if (!stable)
    throw new Failure('ambiguous_selector', `${ref} could not be found again on the next page. Give CSS for it.`);
  return stable + given.slice(ref.length);
}

/** Counts the new rows. A list that grows repeats all its old rows, and one that scrolls repeats some. */
function freshRows(last: string[], now: string[], scrolls: boolean): number {
  const overlaps = (size: number): boolean => last.slice(last.length - size).every((row, index) => row === now[index]);
  let size = last.length;
  while (size > 0 && !overlaps(size)) size = scrolls ? size - 1 : 0;
  return now.length - size;
}

export default defineTool({
  ...several,
  name: 'web_collect',
  title: 'Collect every page of a list',
  deed: 'copy every page of a list',
  description: 'web_extract over all pages: clicks next until it ends, or scrolls without it. save_as: a CSV name.',
  input: {
    selector,
    fields: z.record(z.string(), z.string()).optional(),
    next: selector.optional(),
    max_pages: z.int().min(1).max(1000).default(50),
    save_as: fileName.optional(),
  },
  output: {
    count: z.number(),
    pages: z.number(),
    complete: z.boolean(),
    rows: z.array(z.record(z.string(), z.string())),
    download: effects.download,
  },
  step: 'looks',
  logged: { selector: unquoted, next: unquoted, max_pages: true },
  pageWords: { rows: { verbatim: true, lines: tableOf } },
  async run({ fields, max_pages, save_as, ...given }, context) {
    const { scope, job, onPage } = context;
    const list = await lasting(given.selector, 'look', context);
    const next = given.next && (await lasting(given.next, 'act', context));
    // Modified in place, because resolving a ref has already added this input to the tab's history.
    if (scope.step) Object.assign(scope.step.input, { selector: list }, next && { next });
    await onPage(async () => undefined);
    const call = (tool: string, input: object): Promise<Answer> =>
      context.call(tool, { ...input }, { onlyAlerts: true, isPart: true, replay: scope.replay }) as Promise<Answer>;
    const checked = (answer: Answer): Answer => {
      const { error = 'http_error', message = '' } = answer.navigation?.ok === false ? answer.navigation : answer;
      if (!answer.ok || answer.navigation?.ok === false) throw new Failure(error, message);
      return answer;
    };

    async function read(): Promise<Row[]> {
      const rows: Row[] = [];
      for (let offset: number | undefined = 0; offset !== undefined;) {
        const part: Answer = checked(await call('web_extract', { selector: list, fields, limit: 1000, offset }));
        rows.push(...(part.rows ?? []));
        notes.push(...(part.notes ?? []));
        offset = part.next_offset;
      }
      return rows;
    }

    /** Clicks `next`, or scrolls. Returns false if there is no way to get more. */
    async function turn(): Promise<boolean> {
      if (!next)
        return checked(
          await call('web_scroll', {
            selector: (await onPage((page) => page.find(list, 1))).matches[0]?.ref,
            direction: 'bottom',
          }),
        ).ok;
      const control = next.replace(PAGE_NUMBER, (number) => String(Number(number) + pages - 1));
      const { matches } = await onPage((page) => page.find(control, 10));
      // A list often has the same pager above and below it.
      const isOne = new Set(matches.map((each) => each.name ?? each.href ?? labelOf(each))).size === 1;
      if (matches.length === 0) return false;
      hasTurned = true;
      const answer = await call('web_click', { selector: isOne ? matches.at(-1)?.ref : control });
      return answer.error === 'disabled' || answer.error === 'not_visible' ? false : checked(answer).ok;
    }

    /** A site may reopen a list at a later page. A recipe goes back to the first page; other callers get a note. */
    async function readFirst(): Promise<Row[]> {
      let rows = await read();
      if (!next || scope.replay?.expect.midway) return rows;
      for (let turns = 0; turns <= max_pages; turns++) {
        const ref = await onPage((page) => wayBack(page, next));
        if (!ref) return rows;
        if (!scope.replay) {
          if (scope.past) scope.past.isMidway = true;
          notes.push(`It began at the page that was shown. If ${ref} leads to earlier pages, they are not here.`);
          return rows;
        }
        const answer = await call('web_click', { selector: ref });
        if (answer.error === 'disabled' || answer.error === 'not_visible') return rows;
        checked(answer);
        job.progressed();
        const before = rows;
        rows = await read();
        if (isDeepStrictEqual(rows, before)) return rows;
      }
      throw new Failure('limit_exceeded', "It did not get back to the list's first page.");
    }

    const [all, notes, seen] = [[] as Row[], [] as string[], new Set<string>()];
    const end = performance.now() + (scope.replay ? Infinity : LIMITS.recipeRunMs);
    let [pages, complete, last] = [0, false, [] as string[]];
    let fault: Failure | undefined;
    let hasTurned = false;
    try {
      while (!complete) {
        const rows = await (pages === 0 ? readFirst() : read());
        const now = rows.map((row) => JSON.stringify(row));
        const fresh = seen.has(now.join()) ? 0 : freshRows(last, now, !next);
        complete = fresh === 0;
        if (complete) break;
        if (pages === max_pages) break;
        all.push(...rows.slice(-fresh));
        seen.add((last = now).join());
        job.progressed();
        pages++;
        scope.onProgress?.(`${count(pages, 'page')} read`);
        if (performance.now() > end || all.length > MAX_ROWS) break;
        complete = !(await turn());
      }
    } catch (error) {
      if (!(error instanceof Failure) || pages === 0) throw error;
      fault = error;
    }

    // If `next` matched nothing but another control looks like it, the site changed: that is not the end of the list.
    const isSingle = complete && next !== undefined && pages === 1;
    if (isSingle && !hasTurned && (await onPage((page) => page.find(ANY_NEXT, 1))).count > 0)
      fault = new Failure(
        'not_found',
        `${quote(next)} is not on the page, though another control seems to lead on. Name that as next.`,
      );
    else if (isSingle) notes.push('There was one page only: next is not there, is disabled, or brought nothing new.');
    if (!complete && !fault)
      notes.push(
        pages === max_pages
          ? 'There is more than max_pages; the tab shows the first page that is not here.'
          : 'It stopped for time or size; the tab shows the last page that is here.',
      );
    const rows = scope.replay ? all : takeFitting(save_as ? all.slice(0, SHOWN_ROWS) : all, LIMITS.listChars);
    const name = save_as ?? (rows.length < all.length ? 'rows.csv' : undefined);
    const columns = [...new Set(all.flatMap((row) => Object.keys(row)))];
    const csv = (): string =>
      BYTE_ORDER_MARK + csvOf([columns, ...all.map((row) => columns.map((column) => row[column] ?? ''))]);
    const download =
      name && !scope.signal.aborted
        ? await onPage((page) => page.saveText(name.replace(/(\.csv)?$/i, '.csv'), csv()))
        : undefined;
    if (rows.length < all.length) notes.push(`These are the first ${rows.length}; the file has all.`);
    const failure = fault && {
      error: fault.code,
      message: `It stopped after ${count(pages, 'page')}: ${fault.message}`,
    };
    return { ...failure, count: all.length, pages, complete: complete && !fault, download, notes, rows };
  },
});
