/** Runs a recipe to its end on the person's behalf, for the command line, the panel and schedules. */
import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Calls } from '#app/calls/calls.ts';
import { LIMITS } from '#app/contract/limits.ts';
import type { RunAnswer } from '#app/contract/recipes.ts';
import { newScope, type Browser, type RunWatcher, type StepOptions } from '#app/interfaces/browser.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { ignore } from '#app/base/async.ts';

const ASK_AGAIN_MS = 1000;
/** Never aborts, so that closing the panel or ending the command cannot cut an item off halfway. */
export const { signal: NEVER_ABORTS } = new AbortController();

export function personAsCaller(name = 'You', isUnattended = false): Caller {
  return { kind: 'local', id: randomUUID(), name, isPerson: true, ...(isUnattended && { isUnattended }) };
}

/** `onBegin` gets the run's id before its first item begins. */
export function watcherOf(onBegin: (run: string) => void, options: Partial<RunWatcher>): RunWatcher {
  const hear: RunWatcher['hear'] = (event) => 'record' in event && onBegin(basename(event.record, '.jsonl'));
  return { hear, stop: NEVER_ABORTS, gone: NEVER_ABORTS, ...options };
}

export class PersonRuns {
  readonly #calls: Calls;
  readonly #browser: Browser;

  constructor(calls: Calls, browser: Browser) {
    this.#calls = calls;
    this.#browser = browser;
  }

  /** Calls `recipe_run`, and repeats the call while it waits for the person's answer. */
  async runToEnd(caller: Caller, input: { session: string; name: string }, options: StepOptions): Promise<RunAnswer> {
    try {
      return await this.#untilAnswered(caller, input, options);
    } finally {
      // Otherwise a schedule's tabs would pile up, and their pages would keep raising questions.
      if (caller.kind === 'local' && caller.isUnattended)
        await this.#browser
          .callerSession(newScope(caller, input.session, NEVER_ABORTS, () => true))
          .close()
          .catch(ignore);
      this.#browser.release(caller);
    }
  }

  async #untilAnswered(caller: Caller, input: object, options: StepOptions): Promise<RunAnswer> {
    const { watcher } = options;
    let waiting = { at: '', since: 0 };
    for (;;) {
      const answer = (await this.#calls.run(
        caller,
        'recipe_run',
        { ...input },
        NEVER_ABORTS,
        options,
      )) as unknown as RunAnswer;
      if (answer.error !== 'waiting_for_person') return answer;
      watcher?.hear({ waits: true });
      if (answer.step === undefined) continue;
      // The app is set to "Ask me", so the step is tried again until the person has answered.
      const at = `${answer.item} ${answer.step}`;
      if (at !== waiting.at) waiting = { at, since: Date.now() };
      if (watcher?.stop.aborted || Date.now() - waiting.since > LIMITS.questionMs) return answer;
      await delay(ASK_AGAIN_MS);
    }
  }
}
