import { randomUUID } from 'node:crypto';
import type { ApprovalView } from '#app/contract/permissions.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { Failure } from '#app/base/failure.ts';

/** A "once" that was not used by then lapses, and after a "no" the app cannot ask again until then. */
const ANSWER_LASTS_MS = 5 * 60_000;
const MAX_WAITING = 20;

type Question = Omit<ApprovalView, 'id'> & { exact: string };
type Waiting = Question & { id: string };

interface Answered extends Question {
  allowed: boolean;
  until: number;
}

function samePlace(one: Question, other: Question): boolean {
  return one.app === other.app && sessionKey(one.session) === sessionKey(other.session);
}

/** The questions that "ask me" has put to the person, and the answers that still hold. */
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

  /** Uses up a "once" for this very call, or puts the question to the person. */
  ask(question: Question): 'allowed' | 'refused' | 'waiting' {
    this.#answered = this.#answered.filter(({ until }) => until > Date.now());
    const isSame = (other: Question): boolean =>
      samePlace(other, question) && other.tool === question.tool && other.exact === question.exact;
    const once = this.#answered.find((answer) => answer.allowed && isSame(answer));
    if (once) {
      this.#answered = this.#answered.filter((answer) => answer !== once);
      return 'allowed';
    }
    if (this.#answered.some((answer) => !answer.allowed && samePlace(answer, question))) return 'refused';
    if (!this.#waiting.some(isSame)) {
      this.#waiting = [...this.#waiting, { id: randomUUID(), ...question }].slice(-MAX_WAITING);
      this.#onChange();
    }
    return 'waiting';
  }

  /** The question that is being answered. A second click on the same answer gets nothing, and is no fault. */
  take(id: string): Waiting | undefined {
    const approval = this.#waiting.find((waiting) => waiting.id === id);
    if (!approval && id !== this.#lastTaken) throw new Failure('not_found', 'That request is no longer waiting.');
    this.#lastTaken = id;
    return approval;
  }

  answer(approval: Waiting, allowed: boolean): void {
    if (allowed) this.#waiting = this.#waiting.filter((waiting) => waiting !== approval);
    else this.drop((question) => samePlace(question, approval));
    this.#answered.push({ ...approval, allowed, until: Date.now() + ANSWER_LASTS_MS });
  }

  drop(isOver: (question: Question) => boolean): void {
    this.#waiting = this.#waiting.filter((question) => !isOver(question));
    this.#answered = this.#answered.filter((question) => !isOver(question));
  }
}
