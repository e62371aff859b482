/** Builds the question that asks the user about held writes. */
import type { Change, Fact, Rule, Sending } from '#app/contract/confirmations.ts';
import type { PageField } from '#app/contract/page-acting.ts';
import { SOCKET, type Write } from './receipt.ts';
import { seenFrom, type Outgoing } from './operation.ts';
import { requestSending, type Secrets } from './showing.ts';

const MAX_SENDINGS = 10;
const DELETES = /^DELETE |[/=_.-](delete|remove|purge|expunge|destroy|trash)\b/i;

/** A write that has not yet been sent or refused. */
export interface Pending {
  write: Write;
  request: Outgoing;
  identity: string;
  /** The origin of the page that sends it. */
  site: string;
  secrets: Secrets;
  /** It is known to come from the action's tab, or from a popup of that tab. */
  isOwn: boolean;
  /** The user has control of the page. */
  isPerson: boolean;
  /** It was already sent when Perch saw it, so it can only be recorded. */
  hasLeft?: boolean;
  /** It came soon after the action ended; see `Action.isPrompt`. */
  isPrompt: boolean;
  release(allowed: boolean): void;
}

export function ruleOf({ write, site }: Pending): Rule {
  // A socket message with no recognisable type could do anything, so it cannot be allowed by a rule.
  const isOpen = write.method === SOCKET && !write.act;
  return {
    text: isOpen ? '' : seenFrom(site, write.operation),
    former: `${write.method} ${seenFrom(site, write.address)}`,
    operation: write.operation,
  };
}

/** Groups identical requests, and consecutive keystroke messages. Returns as many groups as one question can show. */
export function groupsOf(held: Pending[]): Pending[][] {
  const groups: Pending[][] = [];
  for (const pending of held) {
    const { identity, write } = pending;
    const isMessage = write.method === SOCKET;
    const group = (isMessage ? groups.slice(-1) : groups).find(([first]) =>
      isMessage
        ? first?.write.operation === write.operation && isKeystroke(first) && isKeystroke(pending)
        : first?.identity === identity,
    );
    if (group) group.push(pending);
    else if (groups.length < MAX_SENDINGS) groups.push([pending]);
    else break;
  }
  return groups;
}

/** A terminal sends each key as a message of its own. */
function isKeystroke({ request: { fields } }: Pending): boolean {
  return fields.length <= 2 && (fields.at(-1)?.value.length ?? 0) < 200;
}

function sendingOf([first, ...others]: Pending[], onPage: PageField[]): Sending {
  const { request, secrets, write } = first as Pending;
  if (write.method !== SOCKET || others.length === 0)
    return { ...requestSending(request, onPage, secrets), ...(others.length > 0 && { times: others.length + 1 }) };
  const value = [request, ...others.map((each) => each.request)].map(({ fields }) => fields.at(-1)?.value).join('');
  return requestSending(
    { ...request, fields: [...request.fields.slice(0, -1), { name: 'Text', value }] },
    onPage,
    secrets,
  );
}

/** `cause` describes the input that led to the writes. `onPage` has the page's fields, which supply the labels. */
export function questionAbout(groups: Pending[][], cause: Fact[], onPage: PageField[]): Change {
  const weight = ([first]: Pending[]): number => Number(first?.write.carriesInput) * 2 - Number(first?.write.isRoutine);
  const sorted = groups.toSorted((one, other) => weight(other) - weight(one));
  const firsts = sorted.map(([first]) => first as Pending);
  const rules = [...new Map(firsts.map((each) => [each.write.operation, ruleOf(each)])).values()];
  const all = firsts.map(({ write, site }) => seenFrom(site, write.operation));
  const deletes = all.some((operation) => DELETES.test(operation));
  return {
    site: firsts[0]?.site ?? '',
    deed:
      all.length > 1
        ? `send ${all.length} changes${deletes ? ', and delete something' : ''}`
        : deletes
          ? 'delete something'
          : 'send a change',
    facts: [...cause, ...(all.length > 1 ? [{ name: 'Sends', value: all.join('\n') }] : [])],
    sends: sorted.map((group) => sendingOf(group, onPage)),
    rules,
  };
}
