import { EventEmitter, once } from 'node:events';
import { openPanel } from './panel.ts';
import type { Loose, Rig } from './rig.ts';

/** The person, by the panel's own commands: they see each question as the panel gets it. The rig must be `driven`, and have no tab yet. */
export async function answering(rig: Rig) {
  const panel = await openPanel(rig);
  const display = (value: string) => panel.page.evaluate(`document.documentElement.style.display = '${value}'`);
  // Drawing it would take a quarter of a test's work.
  await display('none');
  const events = new EventEmitter();
  let state: Loose = { changes: [], approvals: [], allowed_changes: [] };
  const answered = new Set<string>();
  await panel.page.exposeFunction('tellTest', (permissions) => events.emit('change', (state = permissions)));
  await panel.page.evaluate(
    'void window.perch.follow(({ state }) => state?.permissions && tellTest(state.permissions))',
  );
  const waiting = () => state.changes.filter(({ id }) => !answered.has(id));
  const send = (command: string, input: object): Promise<Loose> =>
    panel.page.evaluate(([name, given]) => window.perch.send(name, given), [command, input]);

  /** False if the question had gone or changed. */
  async function answer({ id }: { id: string }, word: string, rule?: number) {
    answered.add(id);
    return send('changes.answer', { id, answer: word, rule }).then(
      (reply) => reply?.ok !== false,
      () => false,
    );
  }

  return {
    showPanel: () => display('').then(() => panel),
    send,
    answer,
    waiting,
    changed: () => once(events, 'change'),
    rules: () => state.allowed_changes.map(({ rule }) => rule),
    async next(): Promise<Loose> {
      while (waiting().length === 0) await once(events, 'change');
      return waiting()[0];
    },
    /** Gives these answers in turn until the call ends, and Don't Allow after them. */
    async during(call: Promise<Loose>, ...words: string[]) {
      const questions: Loose[] = [];
      let result: Loose;
      const ended = call.then((value) => (result = value));
      while (!result) {
        const [question] = waiting();
        if (!question) await Promise.race([ended, once(events, 'change')]);
        else if (await answer(question, words[questions.length] ?? 'no')) questions.push(question);
      }
      return { result, questions };
    },
  };
}

/** A question's values, each as "label=value". */
export function valuesOf(question: Loose): string[] {
  return question.sends.flatMap(({ fields }) => fields.map(({ name, value }) => `${name}=${value}`));
}
