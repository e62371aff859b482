/** Turns waiting approvals into questions with their buttons, for both the panel and the tray menu. */
import type { Change, ChangeQuestion } from './confirmations.ts';
import type { ApprovalView } from './permissions.ts';

export interface Choice {
  label: string;
  /** Text from a page, shown after the label. */
  quoted?: string;
  hint?: string;
  kind: 'no' | 'more' | 'yes';
  command: 'changes.answer' | 'approvals.answer';
  input: object;
}

export interface Question extends Change, Pick<ChangeQuestion, 'id' | 'app' | 'session' | 'narrows'> {
  remote?: boolean;
  choices: Choice[];
}

function aboutChange(question: ChangeQuestion): Question {
  const { id, rules, inList } = question;
  const choice = (label: string, kind: Choice['kind'], answer: string, rule?: number): Choice => ({
    label,
    kind,
    command: 'changes.answer',
    input: { id, answer, ...(rule !== undefined && { rule }) },
  });
  const always = rules.flatMap(({ text }, index) => {
    const hint = 'Any app may then do this, with any values, on this site and in this session';
    return text ? { ...choice('Always Allow', 'more', 'always', index), quoted: text, hint } : [];
  });
  const forRun = { ...choice('Allow for This Run', 'more', 'run'), hint: 'The same for the other items of this list' };
  return {
    ...question,
    choices: [
      choice('Don’t Allow', 'no', 'no'),
      ...always,
      ...(inList && always.length > 0 ? [forRun] : []),
      choice('Allow', 'yes', 'allow'),
    ],
  };
}

function aboutCall(approval: ApprovalView): Question {
  const choice = (label: string, kind: Choice['kind'], answer: string, hint?: string): Choice => ({
    label,
    kind,
    hint,
    command: 'approvals.answer',
    input: { id: approval.id, answer },
  });
  return {
    ...approval,
    choices: [
      choice('Don’t Allow', 'no', 'no'),
      choice('Always Allow', 'more', 'always', 'Lets this app read and act in this session from now on'),
      choice('Allow Once', 'yes', 'once'),
    ],
  };
}

export function questionsOf(waiting: { changes: ChangeQuestion[]; approvals: ApprovalView[] }): Question[] {
  return [...waiting.changes.map(aboutChange), ...waiting.approvals.map(aboutCall)];
}
