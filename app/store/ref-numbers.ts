import * as z from 'zod';
import { parseInput } from '#app/base/parse-input.ts';
import { StoredFile, type Storage } from './stored-file.ts';

const storedSchema = z.object({ reserved: z.int().min(0).optional() });

const MIN_BLOCK = 1000;
/** Above this, numbering restarts at launch: up to six digits cost two tokens, and the first refs are long gone. */
const RESTART_ABOVE = 900_000;
/** Where to start if Perch has run before but its last number is unknown. */
const START_IF_UNKNOWN = 100_000;

/** Allocates the numbers in element refs (`@e12`). They are unique across sessions and restarts. */
export class RefNumbers {
  readonly #file: StoredFile<z.infer<typeof storedSchema>>;
  readonly #reservedAtLaunch: number;
  readonly #first: number;
  #last: number;
  #reserved: number;

  constructor(storage: Storage, wasInUse: boolean) {
    this.#file = new StoredFile(storage, 'refs', {
      version: 1,
      parse: (content) => parseInput(storedSchema, content),
      recover: () => ({ reserved: START_IF_UNKNOWN }),
      advice: 'Nothing needs to be done.',
    });
    const { reserved = wasInUse ? START_IF_UNKNOWN : 0 } = this.#file.value;
    this.#reservedAtLaunch = reserved;
    this.#first = this.#last = this.#reserved = reserved > RESTART_ABOVE ? 0 : reserved;
  }

  /** No ref has had a higher number. */
  get highest(): number {
    return Math.max(this.#last, this.#reservedAtLaunch);
  }

  next(): number {
    if (++this.#last > this.#reserved) {
      // Numbers are reserved on disk before use, so that none is reused after a crash. The blocks grow, so that a huge
      // page costs few writes.
      this.#reserved = this.#last + Math.max(MIN_BLOCK, Math.ceil((this.#last - this.#first) / 4));
      try {
        this.#file.save({ reserved: this.#reserved });
      } catch {
        // A full disk must not stop a read.
      }
    }
    return this.#last;
  }
}
