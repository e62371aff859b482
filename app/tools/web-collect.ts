import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { narrowedSelector } from '#app/contract/page-recipes.ts';
import { BYTE_ORDER_MARK, csvOf } from '#app/files/csv.ts';
import { Failure } from '#app/base/failure.ts';
import { ListCollector } from './list-collector.ts';
import { takeFitting } from './paging.ts';
import { count } from '#app/base/text.ts';
import { LEADING_REF } from '#app/steps/call-history.ts';
import { effects, fileName, gridOf, selector, multiStepDefaults, tableOf } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool, type ToolContext } from './tool.ts';

const SHOWN_ROWS = 5;

/** Replaces a leading ref with a selector, because a ref is not valid on the next page. */
async function withoutRef(given: string, purpose: 'act' | 'look', { onPage }: ToolContext): Promise<string> {
  const ref = LEADING_REF.exec(given)?.[0];
  const found = ref && (await onPage((page) => page.stableSelectors(ref, purpose)));
  if (!ref || !found) return given;
  const { target, rivals, anchors, byMarkup } = found.loose && found.loose.within === undefined ? found.loose : found;
  const anchor = anchors.find((each) => each.rivals.length === 0 && !each.isRow);
  const isEnough = purpose === 'act' || rivals.length === 0;
  const stable = isEnough ? target : (byMarkup ?? (anchor && narrowedSelector(target, [anchor])));
  if (!stable)
    throw new Failure('ambiguous_selector', `${ref} could not be found again on the next page. Give CSS for it.`);
  return stable + given.slice(ref.length);
}

export default defineTool({
  ...multiStepDefaults,
  name: 'web_collect',
  title: 'Collect every page of a list',
  verbPhrase: 'copy every page of a list',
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
  logged: { selector: logSelector, next: logSelector, max_pages: true },
  pageWords: { rows: { verbatim: true, lines: tableOf } },
  async run({ fields, max_pages, save_as, ...given }, context) {
    const { scope, onPage } = context;
    const list = await withoutRef(given.selector, 'look', context);
    const next = given.next && (await withoutRef(given.next, 'act', context));
    // Modified in place, because resolving a ref has already added this input to the tab's history.
    if (scope.step) Object.assign(scope.step.input, { selector: list }, next && { next });
    await onPage(async () => undefined);
    const collector = new ListCollector({ selector: list, fields, next, maxPages: max_pages }, context);
    await collector.collect();

    const { rows: all, notes, pages, complete, failure: fault } = collector;
    const rows = scope.replay ? all : takeFitting(save_as ? all.slice(0, SHOWN_ROWS) : all, LIMITS.listChars);
    const name = save_as ?? (rows.length < all.length ? 'rows.csv' : undefined);
    const csv = (): string => BYTE_ORDER_MARK + csvOf(gridOf(all));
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
