import type { Change, Fact } from '#app/contract/confirmations.ts';
import type { CallScope } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import type { Confirmer, Gate, ApprovalChannel, Reply } from '#app/interfaces/oversight.ts';
import type { SettingsSource } from '#app/interfaces/services.ts';
import { confirmsChanges } from '#app/settings/edit.ts';
import { isPageLoadWrite } from '#app/steps/outcome.ts';
import { sendingInWords } from '#app/writes/receipt.ts';
import type { Job } from './jobs.ts';

const REFUSAL_MESSAGES = {
  app: {
    no: 'The person did not allow this. Do not try it another way; ask them what they would like.',
    silence: 'The person was asked and gave no answer. Ask them before you try again.',
  },
  person: { no: 'You did not allow this.', silence: 'The question about this was not answered.' },
};

/** Builds the channel through which one call asks for approval. `onRefusal` gets a log line for each refusal. */
export function approvalChannelFor(
  { caller, session, signal: callSignal, replay }: CallScope,
  job: Job,
  { confirmer, gate, settings }: { confirmer: Confirmer; gate: Gate; settings: SettingsSource },
  onRefusal: (logLine: string) => void,
): ApprovalChannel {
  const isUsersOwnCall = caller.kind === 'local' && caller.isPerson;
  const isUnattended = caller.kind === 'local' && caller.isUnattended === true;
  const asker = { ...(!isUsersOwnCall && { app: caller.name }), remote: caller.kind === 'remote', session };
  const allowForRun = (site: string, rule: string): void => {
    if (rule) job.list?.allowed.add(`${site} ${rule}`);
  };

  async function ask(change: Change, signal: AbortSignal): Promise<Reply> {
    if (replay?.dry) {
      const { request, fields } = change.sends[0] ?? { fields: [] };
      replay.wouldSend ??=
        sendingInWords(change.site, request, fields) ?? `${change.verbPhrase} ${change.control ?? ''}`.trim();
    }
    if (gate.paused || replay?.dry) return { verdict: 'silence' };
    const question = { ...change, ...asker, inList: job.list !== undefined };
    const answer = await job.whileAsking(confirmer.ask(question, AbortSignal.any([signal, gate.pauseSignal])));
    if (answer === 'no' || answer === 'silence') return { verdict: answer };
    if (answer === 'allow') return { verdict: 'yes' };
    if (answer === 'always') {
      const extend = (site: string, rule: string): void => confirmer.remember({ session, site, rule });
      return change.rules.length > 1 ? { verdict: 'rule' } : { verdict: 'yes', extend };
    }
    for (const { text } of change.rules) if (text) allowForRun(change.site, text);
    return { verdict: 'yes', extend: allowForRun };
  }

  const person: ApprovalChannel = {
    get confirms() {
      return replay?.dry !== undefined || isUnattended || confirmsChanges(settings.current, session);
    },
    allows: (site, rule) =>
      !replay?.dry &&
      (replay?.isApproved?.(rule) ||
        job.list?.allowed.has(`${site} ${rule.text}`) ||
        confirmer.allows(session, site, rule)),
    withholds: (write) => replay?.dry !== undefined && isPageLoadWrite(write, replay.expect),
    ask,
    async require(verbPhrase: string, facts: Fact[]) {
      if (!person.confirms) return;
      const { verdict } = await ask({ site: '', verbPhrase, facts, sends: [], rules: [] }, callSignal);
      callSignal.throwIfAborted();
      if (verdict === 'no' || verdict === 'silence') throw person.refusal(verdict, { verbPhrase });
    },
    refusal(verdict, change) {
      if (change) onRefusal(`Was not allowed to ${[change.verbPhrase, change.control].filter(Boolean).join(' ')}`);
      return new Failure('not_permitted', REFUSAL_MESSAGES[isUsersOwnCall ? 'person' : 'app'][verdict]);
    },
  };
  return person;
}
