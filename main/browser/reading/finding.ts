/** `web_find` and `web_extract`. */
import type { Rows } from '#app/contract/page-reading.ts';
import type { FoundElement } from '#app/interfaces/page-reader.ts';
import { Failure } from '#app/base/failure.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import { queryFrames, locateAll, notFound, withRef } from './targets.ts';

const GATHERING_MS = 18_000;

export async function find(
  call: PageCall,
  query: string,
  limit: number,
): Promise<{ count: number; matches: FoundElement[]; notes: string[] }> {
  if (call.tab.navigation.isPdf)
    throw new Failure('not_found', 'A PDF has no elements to find. web_read gives its text.');
  const notes = new Set<string>();
  const answers = await queryFrames(call, query, (frame, part, id) => call.ask(frame, 'find', part, id, limit), notes);
  for (const { frame, answer } of answers) {
    if (frame.pdfUrl) notes.add('A PDF in a frame was not searched. web_read gives its text.');
    for (const gap of answer.gaps ?? []) notes.add(call.tab.refs.fillIn(frame, gap));
  }
  const searched = answers.filter(({ frame }) => !frame.pdfUrl);
  return {
    count: searched.reduce((sum, { answer }) => sum + answer.count, 0),
    matches: searched
      .flatMap(({ frame, answer }) => answer.matches.map((match) => withRef(call, frame, match)))
      .slice(0, limit),
    notes: [...notes],
  };
}

export async function extract(
  call: PageCall,
  selector: string,
  fields: Record<string, string> | undefined,
  offset: number,
  limit: number,
): Promise<{ count: number; rows: Record<string, string>[]; notes: string[] }> {
  const notes = new Set<string>();
  const end = performance.now() + GATHERING_MS;
  const answers = await queryFrames(
    call,
    selector,
    (frame, part, id) => call.ask(frame, 'extract', part, id, fields ?? null, offset + limit),
    notes,
  );
  for (const { frame, answer } of answers) if (answer.isGathering) await gather(call, frame, answer, end, notes);
  for (const gap of answers.flatMap(({ answer }) => answer.gaps ?? [])) notes.add(gap);
  const count = answers.reduce((sum, { answer }) => sum + answer.count, 0);
  if (count === 0 && (await locateAll(call, selector, 1)).count === 0) throw await notFound(call, selector, notes);
  return { count, rows: answers.flatMap(({ answer }) => answer.rows).slice(offset, offset + limit), notes: [...notes] };
}

/** Scrolls through a virtual list to collect its rows into `answer`. */
async function gather(call: PageCall, frame: Frame, answer: Rows, end: number, notes: Set<string>): Promise<void> {
  let isLate = false;
  while (!isLate && (await call.ask(frame, 'gatherMore'))) isLate = performance.now() > end;
  const { rows, seen, reachedEnd, total } = await call.ask(frame, 'endGathering');
  answer.rows = rows;
  answer.count = reachedEnd ? seen : Math.max(seen, total ?? 0);
  if (isLate) notes.add(`Time ran out after ${seen} rows of a long list. Filter or sort it to reach the others.`);
  else if (!reachedEnd && total === undefined) notes.add('The list goes on: count is only the rows seen so far.');
  else if (reachedEnd && total !== undefined && total > seen)
    notes.add(`The list says that it has ${total} rows, but scrolling reached only ${seen}. It may have pages.`);
}
