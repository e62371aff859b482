import { sessionKey } from '../contract/sessions.ts';
import type { Caller } from '../core/caller.ts';
import type { Bookmark, StepAnswer } from '../tools/tool.ts';
import { isOrSucceeds } from './jobs.ts';

const KEPT_MS = 60 * 60_000;
const MAX_KEPT = 100;

interface Place {
  caller: Caller;
  session: string;
  call: string;
  done: StepAnswer[];
  until: number;
}

/** How far each call of several steps had got when it stopped for the person, so that the same call goes on from there. */
export class Bookmarks {
  readonly #isConnected: (caller: Caller) => boolean;
  #places: Place[] = [];

  constructor(isConnected: (caller: Caller) => boolean) {
    this.#isConnected = isConnected;
  }

  of(caller: Caller, session: string, tool: string, input: object): Bookmark {
    const call = (): string => sameness([tool, { ...input, session: undefined }]);
    return {
      take: () => {
        const wanted = call();
        const place = this.#places.find((each) => this.#isOf(each, caller, session) && each.call === wanted);
        this.#places = this.#places.filter((each) => each !== place);
        return place && place.until > Date.now() ? place.done : [];
      },
      keep: (done) => {
        this.#places = [...this.#places, { caller, session, call: call(), done, until: Date.now() + KEPT_MS }].slice(
          -MAX_KEPT,
        );
      },
    };
  }

  /** The caller has gone elsewhere, so the same steps would now be a new job. */
  forget(caller: Caller, session: string): void {
    this.#places = this.#places.filter((each) => !this.#isOf(each, caller, session));
  }

  #isOf({ caller: owner, session: where }: Place, caller: Caller, session: string): boolean {
    return sessionKey(where) === sessionKey(session) && isOrSucceeds(caller, owner, this.#isConnected);
  }
}

/** A model does not always write the same keys in the same order. */
export function sameness(call: unknown): string {
  return JSON.stringify(call, inOrder);
}

function inOrder(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1)));
}
