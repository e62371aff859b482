import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import {
  allowedChangeSchema,
  type AllowedChange,
  type ChangeAnswer,
  type ChangeQuestion,
  type Rule,
} from '#app/contract/confirmations.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { Failure } from '#app/base/failure.ts';
import type { Confirmer } from '#app/interfaces/oversight.ts';
import { withoutIds } from '#app/writes/operation.ts';
import { StoredFile, type Storage } from '#app/store/stored-file.ts';

const storedSchema = z.strictObject({ allowed: z.array(allowedChangeSchema).default([]) });

type Stored = z.infer<typeof storedSchema>;

function isSame(one: AllowedChange, other: AllowedChange): boolean {
  return sessionKey(one.session) === sessionKey(other.session) && one.site === other.site && one.rule === other.rule;
}

/** The open questions about changes, and the stored Always Allow rules. */
export class ChangeQuestions implements Confirmer {
  readonly #file: StoredFile<Stored>;
  readonly #onChange: () => void;
  readonly #waiting = new Map<ChangeQuestion, (answer: ChangeAnswer | 'silence') => void>();
  #lastAnswered?: string;

  constructor(storage: Storage, onChange: () => void) {
    this.#onChange = onChange;
    this.#file = new StoredFile<Stored>(storage, 'allowed-changes', {
      version: 2,
      migrate: (content) => ({
        allowed: storedSchema.parse(content).allowed.map((each) => ({ ...each, outdated: true })),
      }),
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

  allows(session: string, site: string, { text, former = '' }: Rule): boolean {
    // A rule stored by version 1 still applies if it names exactly this operation.
    const fits = ({ rule, outdated }: AllowedChange): boolean =>
      outdated ? rule === former && withoutIds(former) === text : rule === text;
    return text !== '' && this.allowed.some((each) => isSame(each, { ...each, session, site }) && fits(each));
  }

  remember(change: AllowedChange): void {
    if (change.rule && !this.allows(change.session, change.site, { text: change.rule }))
      this.#file.save({ allowed: [...this.allowed.filter((each) => !isSame(each, change)), change] });
  }

  ask(asked: Omit<ChangeQuestion, 'id'>, signal: AbortSignal): Promise<ChangeAnswer | 'silence'> {
    if (signal.aborted) return Promise.resolve('silence');
    const narrows = asked.rules.some((rule) => this.#outdatedFor(asked, rule));
    const question = { ...asked, id: randomUUID(), ...(narrows && { narrows }) };
    return new Promise((resolve) => {
      const end = (answer: ChangeAnswer | 'silence'): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', expire);
        this.#waiting.delete(question);
        resolve(answer);
        this.#onChange();
      };
      const expire = (): void => end('silence');
      const timer = setTimeout(expire, LIMITS.questionMs);
      signal.addEventListener('abort', expire);
      this.#waiting.set(question, end);
      this.#onChange();
    });
  }

  /** A double click on an answer is ignored. `chosen` is the index of the rule that Always Allow applies to. */
  answer(id: string, answer: ChangeAnswer, chosen = 0): void {
    const question = this.waiting.find((each) => each.id === id);
    if (!question && id === this.#lastAnswered) return;
    if (!question) throw new Failure('not_found', 'That request is no longer waiting, or has changed.');
    const { session, site, rules } = question;
    const isKept = (rule: Rule, index: number): boolean =>
      answer === 'always' ? index === chosen : answer !== 'no' && this.#outdatedFor(question, rule) !== undefined;
    const kept = rules.filter(isKept);
    for (const rule of kept) {
      const outdated = this.#outdatedFor(question, rule);
      this.revoke((each) => each === outdated);
      if (rule.text) this.remember({ session, site, rule: rule.text });
    }
    const isNarrowed = answer === 'allow' && rules.length === 1 && kept[0]?.text;
    this.#lastAnswered = id;
    this.#waiting.get(question)?.(isNarrowed ? 'always' : answer);
  }

  #outdatedFor({ session, site }: Omit<ChangeQuestion, 'id'>, { former: rule = '' }: Rule): AllowedChange | undefined {
    return this.allowed.find((each) => each.outdated && isSame(each, { session, site, rule }));
  }

  revoke(matches: (change: AllowedChange) => boolean): void {
    if (this.allowed.some(matches)) this.#file.save({ allowed: this.allowed.filter((each) => !matches(each)) });
  }

  revokeOne(change: AllowedChange): void {
    this.revoke((each) => isSame(each, change));
  }
}
