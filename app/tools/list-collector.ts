import { isDeepStrictEqual } from 'node:util';
import { Failure } from '#app/base/failure.ts';
import { count, quote } from '#app/base/text.ts';
import type { ErrorCode } from '#app/contract/errors.ts';
import { LIMITS } from '#app/contract/limits.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { PAGE_NUMBER } from '#app/steps/call-history.ts';
import { ANY_NEXT, labelOf, findPreviousControl } from './pagers.ts';
import type { ToolContext } from './tool.ts';

type Row = Record<string, string>;
type Answer = Effects & { ok: boolean; error?: ErrorCode; message?: string; rows?: Row[]; next_offset?: number };

const MAX_ROWS = 100_000;

interface PagedList {
  selector: string;
  fields: Record<string, string> | undefined;
  /** The control that leads to the next page. Without one, the list is scrolled. */
  next: string | undefined;
  maxPages: number;
}

/** Reads every page of a list for `web_collect`, by calling `web_extract` and `web_click` or `web_scroll` in turn. */
export class ListCollector {
  readonly rows: Row[] = [];
  readonly notes: string[] = [];
  pages = 0;
  /** The end of the list was reached. */
  complete = false;
  /** What stopped it after at least one page. The rows read until then are kept. */
  failure?: Failure;
  readonly #list: PagedList;
  readonly #context: ToolContext;
  #hasFoundNext = false;

  constructor(list: PagedList, context: ToolContext) {
    this.#list = list;
    this.#context = context;
  }

  async collect(): Promise<void> {
    const { next, maxPages } = this.#list;
    try {
      await this.#readPages();
    } catch (error) {
      if (!(error instanceof Failure) || this.pages === 0) throw error;
      this.failure = error;
    }
    if (this.complete && next !== undefined && this.pages === 1) await this.#checkOnlyPage(next);
    if (!this.complete && !this.failure)
      this.notes.push(
        this.pages === maxPages
          ? 'There is more than max_pages; the tab shows the first page that is not here.'
          : 'It stopped for time or size; the tab shows the last page that is here.',
      );
  }

  async #readPages(): Promise<void> {
    const { scope, job } = this.#context;
    const deadline = performance.now() + (scope.replay ? Infinity : LIMITS.recipeRunMs);
    const seenPages = new Set<string>();
    let previous: string[] = [];
    while (!this.complete) {
      const rows = await (this.pages === 0 ? this.#readFirstPage() : this.#readPage());
      const current = rows.map((row) => JSON.stringify(row));
      const added = seenPages.has(current.join()) ? 0 : countNewRows(previous, current, !this.#list.next);
      this.complete = added === 0;
      if (this.complete || this.pages === this.#list.maxPages) return;
      this.rows.push(...rows.slice(-added));
      seenPages.add(current.join());
      previous = current;
      job.progressed();
      this.pages++;
      scope.onProgress?.(`${count(this.pages, 'page')} read`);
      if (performance.now() > deadline || this.rows.length > MAX_ROWS) return;
      this.complete = !(await this.#turnPage());
    }
  }

  /** A site may reopen a list at a later page. A recipe goes back to the first page; other callers get a note. */
  async #readFirstPage(): Promise<Row[]> {
    const { scope, job, onPage } = this.#context;
    const { next, maxPages } = this.#list;
    let rows = await this.#readPage();
    if (!next || scope.replay?.expect.midway) return rows;
    for (let turns = 0; turns <= maxPages; turns++) {
      const ref = await onPage((page) => findPreviousControl(page, next));
      if (!ref) return rows;
      if (!scope.replay) {
        if (scope.past) scope.past.isMidway = true;
        this.notes.push(`It began at the page that was shown. If ${ref} leads to earlier pages, they are not here.`);
        return rows;
      }
      if (!(await this.#clickPager(ref))) return rows;
      job.progressed();
      const before = rows;
      rows = await this.#readPage();
      if (isDeepStrictEqual(rows, before)) return rows;
    }
    throw new Failure('limit_exceeded', "It did not get back to the list's first page.");
  }

  async #readPage(): Promise<Row[]> {
    const { selector, fields } = this.#list;
    const rows: Row[] = [];
    for (let offset: number | undefined = 0; offset !== undefined;) {
      const part: Answer = requireOk(
        await this.#call('web_extract', { selector, fields, limit: 1000, offset }),
        selector,
      );
      rows.push(...(part.rows ?? []));
      this.notes.push(...(part.notes ?? []));
      offset = part.next_offset;
    }
    return rows;
  }

  /** Clicks `next`, or scrolls. Returns false if there is no way to get more. */
  async #turnPage(): Promise<boolean> {
    const { onPage } = this.#context;
    const { selector, next } = this.#list;
    if (!next) {
      const { matches } = await onPage((page) => page.find(selector, 1));
      return requireOk(await this.#call('web_scroll', { selector: matches[0]?.ref, direction: 'bottom' })).ok;
    }
    const control = next.replace(PAGE_NUMBER, (number) => String(Number(number) + this.pages - 1));
    const { matches } = await onPage((page) => page.find(control, 10));
    if (matches.length === 0) return false;
    this.#hasFoundNext = true;
    // A list often has the same pager above and below it.
    const areAlike = new Set(matches.map((each) => each.name ?? each.href ?? labelOf(each))).size === 1;
    return this.#clickPager(areAlike ? matches.at(-1)?.ref : control);
  }

  /** Returns false if the control is disabled or hidden, as it is at either end of a list. */
  async #clickPager(selector: string | undefined): Promise<boolean> {
    const answer = await this.#call('web_click', { selector });
    return answer.error !== 'disabled' && answer.error !== 'not_visible' && requireOk(answer).ok;
  }

  /** If `next` matched nothing but another control looks like it, the site has changed and the list has not ended. */
  async #checkOnlyPage(next: string): Promise<void> {
    if (!this.#hasFoundNext && (await this.#context.onPage((page) => page.find(ANY_NEXT, 1))).count > 0)
      this.failure = new Failure(
        'not_found',
        `${quote(next)} is not on the page, though another control seems to lead on. Name that as next.`,
      );
    else this.notes.push('There was one page only: next is not there, is disabled, or brought nothing new.');
  }

  #call(tool: string, input: Record<string, unknown>): Promise<Answer> {
    const { call, scope } = this.#context;
    return call(tool, input, { onlyAlerts: true, isPart: true, replay: scope.replay }) as Promise<Answer>;
  }
}

/** Throws if the call, or a navigation that it caused, failed. */
function requireOk(answer: Answer, selector?: string): Answer {
  const { error = 'http_error', message = '' } = answer.navigation?.ok === false ? answer.navigation : answer;
  if (!answer.ok || answer.navigation?.ok === false) throw new Failure(error, message, {}, selector);
  return answer;
}

/** A list that grows repeats all its old rows, and one that scrolls repeats some. */
function countNewRows(previous: string[], current: string[], scrolls: boolean): number {
  const overlaps = (size: number): boolean =>
    previous.slice(previous.length - size).every((row, index) => row === current[index]);
  let size = previous.length;
  while (size > 0 && !overlaps(size)) size = scrolls ? size - 1 : 0;
  return current.length - size;
}
