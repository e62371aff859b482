/** One run's append-only file: a JSON line with its items, then a line for each event. */
import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync, renameSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { itemStatusSchema, type Tally } from '#app/contract/recipes.ts';

const row = z.record(z.string(), z.string());

const headerSchema = z.object({
  version: z.literal(2),
  id: z.string(),
  at: z.string(),
  by: z.string(),
  /** The grant of the cloud app that started it, if one did. */
  grant: z.string().optional(),
  dry: z.boolean().optional(),
  /** Without their secret values. */
  items: z.array(row),
  /** The source table with all its columns (secret ones blanked), if the list came from the panel or a schedule. */
  table: z.object({ headers: z.array(z.string()), rows: z.array(z.array(z.string())) }).optional(),
  /** When its schedule was due, if it ran late. */
  due: z.string().optional(),
});

const stateSchema = z.object({
  status: itemStatusSchema,
  says: z.string(),
  /** The item changed the site, or may have, so it must not be sent again. */
  sent: z.boolean().optional(),
  /** When it was sent, if by another run; or `report` if the status came from a report file. */
  earlier: z.string().optional(),
  /** The item is in doubt, and the caller chose to continue past it. */
  passed: z.boolean().optional(),
  /** The page on which it ended. */
  url: z.string().optional(),
  /** The requests that it sent, such as `POST /orders 200`. */
  writes: z.array(z.string()).optional(),
  rows: z.array(row).optional(),
  text: z.string().optional(),
});

const eventSchema = z.union([
  stateSchema.extend({ at: z.string(), item: z.int() }),
  /** A call starts or resumes the run. `from` is its `start_at`. */
  z.object({ at: z.string(), call: z.object({ from: z.int().optional(), keepGoing: z.boolean() }) }),
  /** A call has ended. `next` is the item at which to resume. */
  z.object({ at: z.string(), end: z.string(), next: z.int() }),
  /** Another run has finished the list, or the person has closed it. */
  z.object({ at: z.string(), closed: z.literal(true) }),
]);

export type Header = z.infer<typeof headerSchema>;
export type NewHeader = Omit<Header, 'version' | 'id' | 'at'>;
export type ItemState = z.infer<typeof stateSchema> & { at?: string };
type Event = z.infer<typeof eventSchema>;
type Untimed<Each> = Each extends unknown ? Omit<Each, 'at'> : never;

export const NOT_RUN: ItemState = { status: 'not_run', says: '' };

/** Whether running the item again could make the same change twice. */
export function mayHaveSent({ status, sent }: ItemState): boolean {
  return status === 'in_doubt' || (status === 'done' && sent === true);
}

export class RunRecord {
  readonly path: string;
  readonly header: Header;
  readonly states: ItemState[];
  at: string;
  /** The latest call that started or resumed the run. */
  call: { from?: number; keepGoing: boolean; at: string } = { keepGoing: false, at: '' };
  outcome = 'running';
  next = 1;
  #isClosed = false;
  /** If the file ends in a partial line, the length to truncate it to before appending. */
  #wholeBytes?: number;

  private constructor(path: string, header: Header) {
    this.path = path;
    this.header = header;
    this.at = header.at;
    this.states = header.items.map(() => NOT_RUN);
  }

  static create(folder: string, list: NewHeader): RunRecord {
    const header: Header = { version: 2, id: randomUUID(), at: new Date().toISOString(), ...list };
    const record = new RunRecord(join(folder, `${header.id}.jsonl`), header);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Write, then rename: a partial header would count as an unreadable record.
    writeFileSync(`${record.path}.new`, `${JSON.stringify(header)}\n`, { mode: 0o600, flush: true });
    renameSync(`${record.path}.new`, record.path);
    return record;
  }

  /**
   * Throws unless every complete line is valid. A partial last line is ignored: only a crash leaves one, and the action
   * that it announces had not begun.
   */
  static read(path: string): RunRecord {
    const bytes = readFileSync(path);
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    const [first = '', ...lines] = whole.toString().split('\n').slice(0, -1);
    const record = new RunRecord(path, headerSchema.parse(JSON.parse(first)));
    for (const line of lines) record.#apply(eventSchema.parse(JSON.parse(line)));
    if (whole.length < bytes.length) record.#wholeBytes = whole.length;
    return record;
  }

  /** The numbers of the items whose state passes `test`. */
  itemsWhere(test: (state: ItemState, item: number) => unknown): number[] {
    return this.states.flatMap((state, index) => (test(state, index + 1) ? index + 1 : []));
  }

  get done(): number {
    return this.states.filter(({ status }) => status === 'done').length;
  }

  get tally(): Tally {
    const tally: Tally = {};
    for (const { status, earlier } of this.states) {
      const key = status === 'done' && earlier ? 'earlier' : status;
      tally[key] = (tally[key] ?? 0) + 1;
    }
    return tally;
  }

  /** Even with every item done, a run is unfinished until its caller has received the answer. */
  get isFinished(): boolean {
    return this.#isClosed || (this.outcome === 'ok' && this.done === this.states.length);
  }

  /** Every item is done, and something was sent. */
  get isComplete(): boolean {
    return !this.header.dry && this.done === this.states.length && this.states.some(mayHaveSent);
  }

  /** The run is unfinished, and has sent items that must not be sent again. */
  get isOpen(): boolean {
    return !this.header.dry && !this.isFinished && this.states.some(mayHaveSent);
  }

  /**
   * Items count from 1. `in_doubt` is written just before input is sent, and is flushed so that it survives a power
   * cut.
   */
  set(item: number, { at: _, ...state }: ItemState): void {
    this.add({ item, ...state }, state.status === 'in_doubt');
  }

  add(untimed: Untimed<Event>, flush = false): void {
    const event = { at: new Date().toISOString(), ...untimed };
    if (this.#wholeBytes !== undefined) truncateSync(this.path, this.#wholeBytes);
    this.#wholeBytes = undefined;
    appendFileSync(this.path, `${JSON.stringify(event)}\n`, { flag: 'a', flush, mode: 0o600 });
    this.#apply(event);
  }

  #apply(event: Event): void {
    if ('closed' in event) this.#isClosed = true;
    else if ('call' in event)
      [this.call, this.outcome, this.at] = [{ ...event.call, at: event.at }, 'running', event.at];
    else if ('end' in event) [this.outcome, this.next, this.at] = [event.end, event.next, event.at];
    else {
      const { item, ...state } = event;
      if (!this.states[item - 1]) throw new Error(`there is no item ${item}`);
      this.states[item - 1] = state;
    }
  }
}
