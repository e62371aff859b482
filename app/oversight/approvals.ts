import { randomUUID } from 'node:crypto';
import type { ApprovalView } from '#app/contract/permissions.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { Failure } from '#app/base/failure.ts';

/** How long an unused Allow Once lasts, and how long an app cannot ask again after a refusal. */
const ANSWER_LASTS_MS = 5 * 60_000;
const MAX_WAITING = 20;

type Question = Omit<ApprovalView, 'id'> & { exact: string };
type Waiting = Question & { id: string };

interface Answered extends Question {
  allowed: boolean;
  until: number;
}

function sameAppAndSession(one: Question, other: Question): boolean {
  return one.app === other.app && sessionKey(one.session) === sessionKey(other.session);
}

/** For apps set to "ask me": the calls that wait for approval, and the answers that still apply. */
export class Approvals {
  readonly #onChange: () => void;
  #waiting: Waiting[] = [];
  #answered: Answered[] = [];
  #lastTaken?: string;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get waiting(): ApprovalView[] {
    return this.#waiting.map(({ exact: _, ...view }) => view);
  }

  /** Uses up an Allow Once for this exact call, or else queues a question for the user. */
  ask(question: Question): 'allowed' | 'refused' | 'waiting' {
    this.#answered = this.#answered.filter(({ until }) => until > Date.now());
    const isSame = (other: Question): boolean =>
      sameAppAndSession(other, question) && other.tool === question.tool && other.exact === question.exact;
    const once = this.#answered.find((answer) => answer.allowed && isSame(answer));
    if (once) {
      this.#answered = this.#answered.filter((answer) => answer !== once);
      return 'allowed';
    }
    if (this.#answered.some((answer) => !answer.allowed && sameAppAndSession(answer, question))) return 'refused';
    if (!this.#waiting.some(isSame)) {
      this.#waiting = [...this.#waiting, { id: randomUUID(), ...question }].slice(-MAX_WAITING);
      this.#onChange();
    }
    return 'waiting';
  }

  /** Finds the question being answered. A double click on an answer returns `undefined` instead of throwing. */
  take(id: string): Waiting | undefined {
    const approval = this.#waiting.find((waiting) => waiting.id === id);
    if (!approval && id !== this.#lastTaken) throw new Failure('not_found', 'That request is no longer waiting.');
    this.#lastTaken = id;
    return approval;
  }

  answer(approval: Waiting, allowed: boolean): void {
    if (allowed) this.#waiting = this.#waiting.filter((waiting) => waiting !== approval);
    else this.drop((question) => sameAppAndSession(question, approval));
    this.#answered.push({ ...approval, allowed, until: Date.now() + ANSWER_LASTS_MS });
  }

  drop(matches: (question: Question) => boolean): void {
    this.#waiting = this.#waiting.filter((question) => !matches(question));
    this.#answered = this.#answered.filter((question) => !matches(question));
  }
}
