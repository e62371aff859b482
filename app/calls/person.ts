import { confirmsChanges } from '../core/settings-edit.ts';
import type { Settings } from '../contract/settings.ts';
import type { CallScope } from '../core/browser.ts';
import type { Confirmer, Gate, Person } from '../core/oversight.ts';
import type { Job } from './jobs.ts';

/** Whom a call must ask before it changes anything, if the settings say so. */
export function personFor(
  { caller, session }: CallScope,
  job: Job,
  settings: Settings,
  { confirmer, gate }: { confirmer: Confirmer; gate: Gate },
): Person | undefined {
  if (!confirmsChanges(settings, session)) return undefined;
  // A write may be held after the call has ended, and must not get through a Pause then either.
  const { pauseSignal } = gate;
  return {
    allows: (site, rule) => job.list?.allowed === true || confirmer.allows({ session, site, rule }),
    async ask(change, signal) {
      const asker = { app: caller.name, remote: caller.kind === 'remote', session, inList: job.list !== undefined };
      const answer = await job.whileAsking(
        confirmer.ask({ ...change, ...asker }, AbortSignal.any([signal, pauseSignal])),
      );
      if (answer === 'run' && job.list) job.list.allowed = true;
      return answer === 'no' || answer === 'silence' ? answer : 'yes';
    },
  };
}
