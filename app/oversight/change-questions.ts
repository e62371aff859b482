import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import {
  allowedChangeSchema,
  type AllowedChange,
  type ChangeAnswer,
  type ChangeQuestion,
} from '../contract/confirmations.ts';
import { LIMITS } from '../contract/limits.ts';
import { sessionKey } from '../contract/sessions.ts';
import { Failure } from '../core/failure.ts';
import type { Confirmer } from '../core/oversight.ts';
import { StoredFile, type Storage } from '../store/stored-file.ts';

const storedSchema = z.strictObject({ allowed: z.array(allowedChangeSchema).default([]) });

type Stored = z.infer<typeof storedSchema>;

function isSame(one: AllowedChange, other: AllowedChange): boolean {
  return sessionKey(one.session) === sessionKey(other.session) && one.site === other.site && one.rule === other.rule;
}

/** The changes that wait for the person, and those that they have allowed for good. */
export class ChangeQuestions implements Confirmer {
  readonly #file: StoredFile<Stored>;
  readonly #onChange: () => void;
  readonly #waiting = new Map<ChangeQuestion, (answer: ChangeAnswer | 'silence') => void>();

  constructor(storage: Storage, onChange: () => void) {
    this.#onChange = onChange;
    this.#file = new StoredFile<Stored>(storage, 'allowed-changes', {
      version: 1,
      parse: (content) => storedSchema.parse(content),
      recover: () => ({ allowed: [] }),
      advice: 'You will be asked again about the changes that you had always allowed.',
    });
  }

  get waiting(): ChangeQuestion[] {
    return [...this.#waiting.keys()];
  }

  get allowed(): AllowedChange[] {
    return this.#file.value.allowed;
  }

  allows(change: AllowedChange): boolean {
    return this.allowed.some((each) => isSame(each, change));
  }

  ask(asked: Omit<ChangeQuestion, 'id'>, signal: AbortSignal): Promise<ChangeAnswer | 'silence'> {
    if (signal.aborted) return Promise.resolve('silence');
    const question = { ...asked, id: randomUUID() };
    return new Promise((resolve) => {
      const end = (answer: ChangeAnswer | 'silence'): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', lapse);
        this.#waiting.delete(question);
        resolve(answer);
        this.#onChange();
      };
      const lapse = (): void => end('silence');
      const timer = setTimeout(lapse, LIMITS.questionMs);
      signal.addEventListener('abort', lapse);
      this.#waiting.set(question, end);
      this.#onChange();
    });
  }

  answer(id: string, answer: ChangeAnswer): void {
    const question = this.waiting.find((each) => each.id === id);
    if (!question) throw new Failure('not_found', 'That request is no longer waiting, or has changed.');
    const { session, site, rules } = question;
    if (answer === 'always') {
      const added = rules.map((rule) => ({ session, site, rule })).filter((each) => !this.allows(each));
      this.#file.save({ allowed: [...this.allowed, ...added] });
    }
    this.#waiting.get(question)?.(answer);
  }

  revoke(isOver: (change: AllowedChange) => boolean): void {
    if (this.allowed.some(isOver)) this.#file.save({ allowed: this.allowed.filter((each) => !isOver(each)) });
  }

  revokeOne(change: AllowedChange): void {
    this.revoke((each) => isSame(each, change));
  }
}
