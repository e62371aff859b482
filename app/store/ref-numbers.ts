import * as z from 'zod';
import { parseInput } from '#app/base/parse-input.ts';
import { StoredFile, type Storage } from './stored-file.ts';

const storedSchema = z.object({ reserved: z.int().min(0).optional() });

const LEAST_RESERVED = 1000;
/** Up to six digits are two tokens. A start of the app that finds more has left the first numbers far behind. */
const START_AGAIN_ABOVE = 900_000;
/** For a folder that was in use, but does not say how far its numbers got. */
const PAST_UNKNOWN = 100_000;

/** Numbers for refs, which no two elements share: not in two sessions, and not across a restart. */
export class RefNumbers {
  readonly #file: StoredFile<z.infer<typeof storedSchema>>;
  readonly #before: number;
  readonly #first: number;
  #last: number;
  #reserved: number;

  constructor(storage: Storage, wasInUse: boolean) {
    this.#file = new StoredFile(storage, 'refs', {
      version: 1,
      parse: (content) => parseInput(storedSchema, content),
      recover: () => ({ reserved: PAST_UNKNOWN }),
      advice: 'Nothing needs to be done.',
    });
    const { reserved = wasInUse ? PAST_UNKNOWN : 0 } = this.#file.value;
    this.#before = reserved;
    this.#first = this.#last = this.#reserved = reserved > START_AGAIN_ABOVE ? 0 : reserved;
  }

  /** No ref has had a higher number. */
  get highest(): number {
    return Math.max(this.#last, this.#before);
  }

  next(): number {
    if (++this.#last > this.#reserved) {
      // Saved ahead of use, so that a crash loses none; in growing steps, so that a huge page costs few writes.
      this.#reserved = this.#last + Math.max(LEAST_RESERVED, Math.ceil((this.#last - this.#first) / 4));
      try {
        this.#file.save({ reserved: this.#reserved });
      } catch {
        // A full disk must not stop a read.
      }
    }
    return this.#last;
  }
}
