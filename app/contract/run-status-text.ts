/** Describes a run's statuses and messages for the person. */
import type { RunAnswer, Tally } from './recipes.ts';

export const STATUS_WORDS: Record<keyof Tally, string> = {
  done: 'done',
  earlier: 'done in another run',
  would_send: 'would be sent',
  refused: 'refused',
  not_found: 'not found',
  failed: 'failed',
  in_doubt: 'in doubt',
  skipped: 'skipped',
  not_run: 'not run',
};

/** As in "5 done, 3 refused". */
export function tallyInWords(tally: Tally): string {
  const parts = Object.entries(STATUS_WORDS).flatMap(([status, words]) => {
    const amount = tally[status as keyof Tally];
    return amount ? `${amount} ${words}` : [];
  });
  return parts.join(', ') || 'no rows';
}

/** Removes the sentences that are meant for AI apps, such as those that name a tool, from an item's message. */
export function withoutAdvice(says: string): string {
  return says.replace(/(?<=[.”]) (?:[^.“”]* )?(?:web_\w+|start_at)\b[^.]*\./g, '').replace(/([.!?]”)\./g, '$1');
}

/** Rewords an item's message. It has to work on the text, since that is all that stored run records hold. */
export function forPerson(says: string): string {
  return withoutAdvice(says.replace(/Call web_login[^.]*\./, 'Sign in again.'));
}

/** Why a run stopped, or never began. */
export function reasonForPerson({ why, message = '' }: RunAnswer): string {
  return forPerson(why ?? message);
}
