/** The record of what a call sent to a site, and its wording for answers, the call log and recipes. */
import type { Fact, Snapshot } from '#app/contract/confirmations.ts';
import { redactUrl } from '#app/secrets/redact-url.ts';
import { clip, count, quote } from '#app/base/text.ts';

const MAX_LISTED = 5;

/** The `method` given to WebSocket messages. */
export const SOCKET = 'WS';

/** A request that may change something, or a WebSocket message. Its strings are already redacted. */
export interface Write {
  method: string;
  /** Its origin and path. */
  address: string;
  /** Its path, with its origin if that is not the page's. */
  path: string;
  /** What kind of change it is: its method, origin, path without ids, and `act`. See `operationOf`. */
  operation: string;
  /** The parameters that select the operation, such as `action=refund`. May be empty. */
  act: string;
  /** The page has also sent this operation without any input, as when it saves its layout. */
  isRoutine: boolean;
  /** It was sent by a page that the action had opened, and not by the page that got the input. */
  isFromNewPage?: boolean;
  /** It needed the user's approval, whether by a question or by a rule. */
  neededApproval?: boolean;
  /** It goes to the page's own site, or to an API that the page is signed in to. */
  sameSite: boolean;
  /** It contains something that the caller typed or chose. */
  carriesInput?: boolean;
  state: 'held' | 'refused' | 'sent';
  /** The HTTP status, or 0 if no response came. Absent while the response is awaited, and for WebSocket messages. */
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
  /** How many inputs of each kind the page received. */
  input: Partial<Record<InputKind, number>>;
  writes: Write[];
  picture?: Snapshot;
}

/** Writes that were sent or decided after their action had answered. The caller's next answer reports them. */
export type UnreportedWrites = Set<Write>;

function nameOf({ method, path, act }: Write): string {
  return `${method} ${path} ${clip(act, 80)}`.trim();
}

/** "POST /a, DELETE /b and 3 more" */
function listOf(writes: Write[]): string {
  const names = [...new Set(writes.map(nameOf))];
  return (
    names.slice(0, MAX_LISTED).join(', ') + (names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '')
  );
}

export function wasSent({ state }: Write): boolean {
  return state === 'sent';
}

export function gaveInput({ input }: Receipt): boolean {
  return Object.values(input).some(Boolean);
}

/** The last sentence of a failed action's message. */
export function whatWasSent({ input, writes }: Receipt): string {
  const given = Object.entries(input).flatMap(([kind, times]) => (times > 0 ? count(times, kind) : []));
  const all = [...given, listOf(writes.filter(wasSent))].filter(Boolean).join(', ');
  return all ? `Sent: ${all}.` : 'Nothing was sent.';
}

/** Live pages send socket messages constantly, so those are reported only if they needed approval or were not sent. */
function isReported(write: Write): boolean {
  return write.method !== SOCKET || write.neededApproval === true || !wasSent(write);
}

/** The `writes` field of an answer. */
export function writesField(writes: Write[]): Pick<Write, 'method' | 'path' | 'state' | 'status'>[] {
  return writes
    .filter(isReported)
    .slice(0, MAX_LISTED)
    .map(({ method, path, state, status }) => ({ method, path, state, ...(status ? { status } : {}) }));
}

/** Notes for an answer: problems with the call's `own` writes, and the fate of `late` ones from earlier calls. */
export function writeNotes(own: Write[], late: Write[]): string[] {
  const sentenceOf = (write: Write): string | undefined => {
    const { state, status, refusal = 'silence', sameSite } = write;
    if (state === 'refused') return `Not sent, whatever the page shows, since ${REFUSALS[refusal]}: *.`;
    if (state === 'held') return 'Not sent yet, since the person is being asked: *.';
    if (status !== undefined && status >= 400) return `The site answered * with status ${status}.`;
    if (status === 0 && sameSite) return 'No answer came to *, which may or may not have arrived.';
    return late.includes(write) && sameSite ? 'After an earlier answer, the page sent *.' : undefined;
  };
  return [...Map.groupBy([...own, ...late].filter(isReported), sentenceOf)]
    .flatMap(([sentence, writes]) => sentence?.replace('*', () => listOf(writes)) ?? [])
    .slice(0, MAX_LISTED);
}

/** Sentences for the call log, which redacts URLs more strictly than answers do. */
export function writeLogLines(writes: Write[]): string[] {
  const verbs = { sent: 'Sent', refused: 'Did not send', held: 'Had not yet sent' };
  const sentences = writes.map(({ state, method, path, status = 0 }) => {
    const refused = status >= 400 ? `, which the site answered with ${status}` : '';
    return `${verbs[state]} ${method} ${redactUrl(path)}${refused}`;
  });
  return [...new Set(sentences)].slice(0, 2 * MAX_LISTED);
}

/** For a dry run: what a step would send, worded to follow "would". */
export function sendingInWords(site: string, request: string | undefined, fields: Fact[]): string | undefined {
  const values = fields.map(({ name, value }) => `${name}: ${value}`).join(', ');
  return request && `send ${request.replace(`${site}/`, '/')}${values && `, with ${quote(values, 250)}`}`;
}
