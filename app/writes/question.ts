/** Builds the question that asks the user about held writes. */
import type { Change, Fact, Rule, RequestPreview } from '#app/contract/confirmations.ts';
import type { PageField } from '#app/contract/page-acting.ts';
import { SOCKET, type Write } from './receipt.ts';
import { relativeTo, type OutgoingRequest } from './operation.ts';
import { describeRequest, type Redactor } from './request-preview.ts';

const MAX_GROUPS = 10;
const DELETES = /^DELETE |[/=_.-](delete|remove|purge|expunge|destroy|trash)\b/i;

/** A write that has not yet been sent or refused. */
export interface PendingWrite {
  write: Write;
  request: OutgoingRequest;
  fingerprint: string;
  /** The origin of the page that sends it. */
  site: string;
  secrets: Redactor;
  /** It is known to come from the action's tab, or from a popup of that tab. */
  isOwn: boolean;
  /** The user has control of the page. */
  isPerson: boolean;
  /** It was already sent when Perch saw it, so it can only be recorded. */
  hasLeft?: boolean;
  /** It came soon after the action ended; see `Action.endedRecently`. */
  isSoonAfter: boolean;
  release(allowed: boolean): void;
}

export function ruleOf({ write, site }: PendingWrite): Rule {
  // A socket message with no recognisable type could do anything, so it cannot be allowed by a rule.
  const isUntyped = write.method === SOCKET && !write.act;
  return {
    text: isUntyped ? '' : relativeTo(site, write.operation),
    former: `${write.method} ${relativeTo(site, write.address)}`,
    operation: write.operation,
  };
}

/** Groups identical requests, and consecutive keystroke messages. Returns as many groups as one question can show. */
export function groupsOf(held: PendingWrite[]): PendingWrite[][] {
  const groups: PendingWrite[][] = [];
  for (const pending of held) {
    const { fingerprint, write } = pending;
    const isMessage = write.method === SOCKET;
    const group = (isMessage ? groups.slice(-1) : groups).find(([first]) =>
      isMessage
        ? first?.write.operation === write.operation && isKeystroke(first) && isKeystroke(pending)
        : first?.fingerprint === fingerprint,
    );
    if (group) group.push(pending);
    else if (groups.length < MAX_GROUPS) groups.push([pending]);
    else break;
  }
  return groups;
}

/** A terminal sends each key as a message of its own. */
function isKeystroke({ request: { fields } }: PendingWrite): boolean {
  return fields.length <= 2 && (fields.at(-1)?.value.length ?? 0) < 200;
}

function sendingOf([first, ...others]: PendingWrite[], onPage: PageField[]): RequestPreview {
  const { request, secrets, write } = first as PendingWrite;
  if (write.method !== SOCKET || others.length === 0)
    return { ...describeRequest(request, onPage, secrets), ...(others.length > 0 && { times: others.length + 1 }) };
  const value = [request, ...others.map((each) => each.request)].map(({ fields }) => fields.at(-1)?.value).join('');
  return describeRequest(
    { ...request, fields: [...request.fields.slice(0, -1), { name: 'Text', value }] },
    onPage,
    secrets,
  );
}

/** `cause` describes the input that led to the writes. `onPage` has the page's fields, which supply the labels. */
export function questionAbout(groups: PendingWrite[][], cause: Fact[], onPage: PageField[]): Change {
  const weight = ([first]: PendingWrite[]): number =>
    Number(first?.write.carriesInput) * 2 - Number(first?.write.isRoutine);
  const sorted = groups.toSorted((a, b) => weight(b) - weight(a));
  const firsts = sorted.map(([first]) => first as PendingWrite);
  const rules = [...new Map(firsts.map((each) => [each.write.operation, ruleOf(each)])).values()];
  const all = firsts.map(({ write, site }) => relativeTo(site, write.operation));
  const deletes = all.some((operation) => DELETES.test(operation));
  const one = deletes ? 'delete something' : 'send a change';
  const several = `send ${all.length} changes${deletes ? ', and delete something' : ''}`;
  return {
    site: firsts[0]?.site ?? '',
    verbPhrase: all.length > 1 ? several : one,
    facts: [...cause, ...(all.length > 1 ? [{ name: 'Sends', value: all.join('\n') }] : [])],
    sends: sorted.map((group) => sendingOf(group, onPage)),
    rules,
  };
}
