/** Finishes every answer: adds the writes and notes that the call collected, and redacts secrets. */
import type { CallScope } from '#app/interfaces/browser.ts';
import type { RedactionMode } from '#app/secrets/call-secrets.ts';
import { writeNotes, writesField, type Write } from '#app/writes/receipt.ts';
import { pageWordsOf, type Tool } from '#app/tools/tool.ts';

type Fields = Record<string, unknown>;

/** `late` has the writes of earlier actions that no answer has reported yet. */
export function finishAnswer(tool: Tool | undefined, answer: Fields, scope: CallScope, late: Write[]): Fields {
  const own = scope.receipt?.writes ?? [];
  const writes = writesField(own);
  const notes = [...((answer.notes as string[] | undefined) ?? []), ...writeNotes(own, late)];
  return redacted(tool, withNotes({ ...answer, ...(writes.length > 0 && { writes }), notes }, scope), scope);
}

/** Every answer passes through here before it reaches the caller or the log. If redaction fails, it is withheld. */
function redacted(tool: Tool | undefined, answer: Fields, { secrets }: CallScope): Fields {
  const modes = new Map<string, RedactionMode>([['changes', 'verbatim']]);
  for (const [key, { verbatim }] of pageWordsOf(tool)) if (verbatim) modes.set(key, 'verbatim');
  // Each step's answer has already been redacted.
  if (tool?.runsSteps && !modes.has('results')) modes.set('results', 'untouched');
  if (tool?.output === 'image') modes.set('jpeg', 'untouched');
  try {
    return secrets.redactAnswer(answer, modes);
  } catch {
    return {
      error: 'internal_error',
      message: 'The call ran, but its answer could not be checked for secrets and is withheld. Check with web_read.',
    };
  }
}

function withNotes({ notes: own = [], ...answer }: Fields, { notes: collected, blockedHosts }: CallScope): Fields {
  const hosts = [...blockedHosts];
  const refused = /^(domain_blocked|relay_local_address)$/.test(String(answer.error));
  const blocked =
    hosts.length > 0 && !refused
      ? [`Perch blocked requests to ${hosts.slice(0, 10).join(', ')}${hosts.length > 10 ? ' and more' : ''}.`]
      : [];
  const notes = [...new Set([...collected, ...(own as string[]), ...blocked])];
  return notes.length > 0 ? { ...answer, notes } : answer;
}
