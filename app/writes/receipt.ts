/** What a call did to a site, as the ledger has it, and the words for that. Answers, the log and recipes all read this. */
import type { Fact, Snapshot } from '#app/contract/confirmations.ts';
import { redactUrl } from '#app/secrets/redact-url.ts';
import { clip, count, quote } from '#app/base/text.ts';

const MAX_TOLD = 5;

/** The method of a message on a WebSocket. */
export const SOCKET = 'WS';

/** A request that may change something, or a socket's message. Its texts are free of secrets. */
export interface Write {
  method: string;
  /** Its origin and path. */
  address: string;
  /** Its path, with its origin if that is not the page's. */
  path: string;
  /** Its method, origin and path without ids, and what names the act. */
  operation: string;
  /** That last part alone, such as `action=refund`. It may be empty. */
  act: string;
  /** The page has also sent this operation with no input behind it, as when it saves its layout. */
  isRoutine: boolean;
  /** It was the person's to allow. */
  wasJudged?: boolean;
  /** It goes to the page's own site, or to an API that the page is signed in to. */
  sameSite: boolean;
  /** It holds something that the caller has typed or chosen. */
  carriesInput?: boolean;
  state: 'held' | 'refused' | 'sent';
  /** The site's answer, or 0 if none came. Absent while it is awaited, and for a message, which has none. */
  status?: number;
  refusal?: keyof typeof REFUSALS;
}

const REFUSALS = {
  no: 'the person did not allow it',
  silence: 'the person had not allowed it',
  retry: 'the person refused it earlier',
  'local network': 'a public page may not reach this computer or its network',
  'given up': 'the page gave it up before the person had answered',
};

export type InputKind = 'click' | 'drag' | 'key' | 'character' | 'choice' | 'file' | 'script' | 'answer';

export interface Receipt {
  /** Such as `Clicked button "Save"`. */
  did?: string;
  /** What the page has got. */
  input: Partial<Record<InputKind, number>>;
  writes: Write[];
  picture?: Snapshot;
}

/** A write that came or was decided after its action's answer. The caller's next answer takes it from here. */
export type UntoldWrites = Set<Write>;

function nameOf({ method, path, act }: Write): string {
  return `${method} ${path} ${clip(act, 80)}`.trim();
}

/** "POST /a, DELETE /b and 3 more" */
export function listOf(writes: Write[]): string {
  const names = [...new Set(writes.map(nameOf))];
  return names.slice(0, MAX_TOLD).join(', ') + (names.length > MAX_TOLD ? ` and ${names.length - MAX_TOLD} more` : '');
}

export function wasSent({ state }: Write): boolean {
  return state === 'sent';
}

export function gaveInput({ input }: Receipt): boolean {
  return Object.values(input).some(Boolean);
}

/** How a failed action's message ends. */
export function whatWasSent({ input, writes }: Receipt): string {
  const given = Object.entries(input).flatMap(([kind, times]) => (times > 0 ? count(times, kind) : []));
  const all = [...given, listOf(writes.filter(wasSent))].filter(Boolean).join(', ');
  return all ? `Sent: ${all}.` : 'Nothing was sent.';
}

/** A live page chatters on its sockets, so its messages are told only where the person has a say in them. */
function isTold(write: Write): boolean {
  return write.method !== SOCKET || write.wasJudged === true || !wasSent(write);
}

/** The answer's `writes`. */
export function writesField(writes: Write[]): Pick<Write, 'method' | 'path' | 'state' | 'status'>[] {
  return writes
    .filter(isTold)
    .slice(0, MAX_TOLD)
    .map(({ method, path, state, status }) => ({ method, path, state, ...(status ? { status } : {}) }));
}

/** What an answer must say in words: of the action's own writes, all that went wrong; of late ones, everything. */
export function writeNotes(own: Write[], late: Write[]): string[] {
  const sentenceOf = (write: Write): string | undefined => {
    const { state, status, refusal = 'silence', sameSite } = write;
    if (state === 'refused') return `Not sent, whatever the page shows, since ${REFUSALS[refusal]}: *.`;
    if (state === 'held') return 'Not sent yet, since the person is being asked: *.';
    if (status !== undefined && status >= 400) return `The site answered * with status ${status}.`;
    if (status === 0 && sameSite) return 'No answer came to *, which may or may not have arrived.';
    return late.includes(write) && sameSite ? 'After an earlier answer, the page sent *.' : undefined;
  };
  return [...Map.groupBy([...own, ...late].filter(isTold), sentenceOf)]
    .flatMap(([sentence, writes]) => sentence?.replace('*', () => listOf(writes)) ?? [])
    .slice(0, MAX_TOLD);
}

/** For the log, which keeps less of an address than an answer does. */
export function writeDeeds(writes: Write[]): string[] {
  const verbs = { sent: 'Sent', refused: 'Did not send', held: 'Had not yet sent' };
  const deeds = writes.map(({ state, method, path, status = 0 }) => {
    const refused = status >= 400 ? `, which the site answered with ${status}` : '';
    return `${verbs[state]} ${method} ${redactUrl(path)}${refused}`;
  });
  return [...new Set(deeds)].slice(0, 2 * MAX_TOLD);
}

/** For a dry run: what a step would send, after "would". */
export function sendingInWords(site: string, request: string | undefined, fields: Fact[]): string | undefined {
  const values = fields.map(({ name, value }) => `${name}: ${value}`).join(', ');
  return request && `send ${request.replace(`${site}/`, '/')}${values && `, with ${quote(values, 250)}`}`;
}
