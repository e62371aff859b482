/** The question before an input that commits. The ledger asks about the writes that such a yes does not cover. */
import type { Change, Rule } from '#app/contract/confirmations.ts';
import type { Commitment, Trigger } from '#app/contract/page-acting.ts';
import type { Preview } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { clip } from '#app/base/text.ts';
import { abortable, ignore, within } from '#app/base/async.ts';
import type { Action, Yes } from '#app/writes/action.ts';
import { commits } from '#app/writes/commitments.ts';
import { operationOf, seenFrom, withoutIds } from '#app/writes/operation.ts';
import { formSending, MASK, safeFacts } from '#app/writes/showing.ts';
import { snapshot } from '../reading/snapshot.ts';
import { locate } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';

const PICTURE_MS = 3000;

export interface Deed {
  /** For the record, before the control's name: "Clicked", "Typed in". */
  did: string;
  target?: Target;
  /** What it types, chooses or uploads. */
  values?: string[];
  uploads?: true;
  /** It accepts a dialog, and so is part of the action that raised that. */
  goesOn?: boolean;
  /** Set where the action commits whatever its target. Without `always`, it can be allowed only once. */
  asks?: Pick<Change, 'deed' | 'facts'> & { always?: string };
}

function named({ role, name }: { role: string; name: string }): string {
  const isField = /box$|^(select|password|number)$/.test(role) && role !== 'checkbox';
  return [isField && name ? '' : role, name && `"${name.replaceAll('"', "'")}"`].filter(Boolean).join(' ');
}

function placeOf({ tab }: PageCall): { site: string; page: string } {
  const url = URL.parse(tab.url);
  return { site: url?.origin ?? '', page: withoutIds(url?.pathname ?? '') };
}

async function pictureOf(call: PageCall, target: Target | undefined): Promise<Change['picture']> {
  return call.tab.obstacle ? undefined : within(PICTURE_MS, snapshot(call, target).catch(ignore));
}

/** Notes what the action is, and asks if it always commits. False if the page changed meanwhile, so that all starts again. */
export async function announce(
  call: PageCall,
  action: Action,
  { did, target, values, uploads, asks, goesOn }: Deed,
): Promise<boolean> {
  const { tab, scope } = call;
  const confirms = action.person?.confirms;
  action.did = action.gesture = did.replace(/ (in|to|over)$/, '');
  // Not awaited unless it is needed: a frame answers in turn, and so before the input changes anything.
  const described = Promise.resolve(target && call.ask(target.frame, 'describeControl', target.id).catch(ignore)).then(
    (control) => {
      if (control && named(control)) action.did = action.gesture = tab.secrets.cutFromText(`${did} ${named(control)}`);
      return control;
    },
  );
  if (confirms || scope.keepsPictures) action.picture = await pictureOf(call, target);
  tab.sockets.setHolding(confirms === true);
  const control = confirms ? await described : undefined;
  const label = control?.name || 'Text';
  const entered = (values ?? []).map((value) => ({ label, name: '', value, hidden: false, secret: !!control?.secret }));
  action.entered.push(...entered);
  if (uploads) action.files.push(...entered.map(({ value }) => ({ page: tab.url, name: value })));
  if (!confirms) return true;

  const cause = goesOn ? tab.dialogs.open?.cause : undefined;
  if (cause) Object.assign(action, { yes: cause.yes, gesture: cause.gesture, controlRule: cause.controlRule });
  const question = asks ?? (tab.sockets.hasUnheld && target ? unheldInput(did, entered) : undefined);
  if (!question || action.yes) return true;
  const state = (): unknown[] => [tab.url, tab.frames.main, tab.dialogs.open];
  const before = state();
  const name = control ? named(control) : '';
  const former = `${question.deed} ${name}`.trim();
  const text = question.always === undefined ? '' : `${former} ${question.always} on ${placeOf(call).page}`;
  const rules = [{ text: text.replace(/ +/g, ' '), former }];
  const yes = await ask(call, action, { ...question, ...(name && { control: name }), sends: [], rules });
  if (!state().every((each, index) => each === before[index])) return false;
  action.yes = yes;
  return true;
}

function unheldInput(did: string, entered: Action['entered']): Deed['asks'] {
  const facts = entered.map(({ value = '', secret }) => ({ name: 'Text', value: secret ? MASK : value }));
  const why = { name: 'Note', value: 'This page sends in a way that Perch cannot hold, so you are asked first' };
  return did.startsWith('Hovered') ? undefined : { deed: 'use', facts: [...facts, why], always: '' };
}

/**
 * Before a click or a key that may commit. `find` gives the element, or only the frame that has the focus. It is
 * called again after an answer, which holds only if all is as it was shown.
 */
export async function askBefore(
  call: PageCall,
  action: Action,
  trigger: Trigger,
  find: (again: boolean) => Promise<{ frame: Frame; id?: number }>,
): Promise<void> {
  let shown: { state: string; yes?: Yes } | undefined;
  // A recipe knows an operation by its button too, whether or not the person is asked.
  for (const confirms = action.person?.confirms; !action.yes;) {
    const { frame, id = null } = await find(shown !== undefined);
    if (!confirms)
      return void call.ask(frame, 'formSentBy', id, trigger).then((form) => noteForm(action, form), ignore);
    const commitment = await call.ask(frame, 'commitment', id, trigger);
    const state = JSON.stringify([call.tab.url, frame.uniqueContextId, commitment]);
    if (!commitment) return;
    action.fields = commitment.fields;
    action.facts = safeFacts(factsOf(commitment, action), call.tab.secrets);
    action.gesture = `${action.did} ${commitment.row}${commitment.selected}`;
    noteForm(action, commitment.form);
    if (state === shown?.state) return void (action.yes = shown.yes);
    if (!shown && !commits(commitment)) return;
    if (trigger !== 'click' || shown) action.picture = await pictureOf(call, { frame, id: commitment.id });
    const { operation, ...change } = changeBy(call, trigger, commitment, action);
    const yes = await ask(call, action, change, operation);
    if (!yes) return;
    // A choice may be known to the page by another value than the one that is shown for it.
    const values = commitment.fields.map(({ value, shown }) => (shown === undefined ? '' : value));
    shown = { state, yes: { ...yes, shown: [yes.shown, ...values].join('\n') } };
  }
}

function noteForm(action: Action, form: Commitment['form'] | null): void {
  if (form?.posts) action.form = { address: form.address.replace(/[?#].*/s, ''), button: form.button };
}

function factsOf({ row, selected, fields }: Commitment, { files }: Pick<Action, 'files'>): Change['facts'] {
  // A page often uploads a file at once, and later sends only its id.
  const given = files.map(({ name }) => name).filter((name) => !fields.some(({ value }) => value?.includes(name)));
  const facts = { 'In the row': row, Selected: selected, 'Files given': [...new Set(given)].join(', ') };
  return Object.entries(facts).flatMap(([name, value]) => (value ? { name, value } : []));
}

function changeBy(
  call: PageCall,
  trigger: Trigger,
  commitment: Commitment,
  action: Pick<Action, 'files'> = { files: [] },
): Omit<Change, 'site'> & { operation?: string } {
  const { role, name, form, link, fields } = commitment;
  const { site, page } = placeOf(call);
  const control = name ? named({ role, name }) : '';
  const url = URL.parse(form?.address ?? link ?? '');
  const method = form?.posts ? 'POST' : 'GET';
  const data = form ? fields.flatMap(({ name, value }) => (name && value !== undefined ? { name, value } : [])) : [];
  const operation = url ? call.tab.secrets.cut(operationOf({ method, url, fields: data }, form?.button)) : undefined;
  const isKnown = operation !== undefined && (form?.posts ?? true);
  const text = isKnown ? seenFrom(site, form ? operation : `${operation} by ${control}`) : `${control} on ${page}`;
  return {
    deed: trigger === 'click' ? 'click' : control ? 'press' : 'send a form',
    ...(control && { control }),
    facts: factsOf(commitment, action),
    sends: [formSending(url ? `${method} ${url.href}` : undefined, link ? [] : fields, call.tab.secrets)],
    rules: [{ text, former: control || `POST ${seenFrom(site, (url?.origin ?? '') + (url?.pathname ?? ''))}` }],
    operation,
  };
}

/** An app that must ask before each call has had this very question put already. */
function wasJustAllowed({ scope: { allowedOnce } }: PageCall, { site, control, facts, sends }: Change): boolean {
  const showed = ({ value }: Change['facts'][number]): boolean =>
    allowedOnce?.facts.some((each) => each.value === value) ?? false;
  return (
    allowedOnce?.site === site &&
    allowedOnce.control === control &&
    facts.every(showed) &&
    JSON.stringify(allowedOnce.sends) === JSON.stringify(sends)
  );
}

/** Gives `undefined` where a rule spares the question. The writes that follow are then judged by the rules alone. */
async function ask(
  call: PageCall,
  action: Action,
  change: Omit<Change, 'site'>,
  operation?: string,
): Promise<Yes | undefined> {
  const { person } = action;
  const { secrets } = call.tab;
  const { site } = placeOf(call);
  const rules = change.rules.map((rule): Rule => ({ ...rule, text: clip(secrets.cut(rule.text), 1200) }));
  action.controlRule = rules[0]?.text;
  if (!person || rules.every((rule) => person.allows(site, rule))) return undefined;
  const control = change.control && secrets.cut(change.control);
  const question = { ...change, site, rules, control, facts: safeFacts(change.facts, secrets) };
  const signal = AbortSignal.any([call.signal, action.withdrawn]);
  action.isAsking = true;
  try {
    const reply = wasJustAllowed(call, question)
      ? ({ verdict: 'yes' } as const)
      : await abortable(person.ask({ ...question, picture: action.picture }, signal), signal);
    if (reply.verdict === 'no' || reply.verdict === 'silence') throw person.refusal(reply.verdict, question);
    const facts = [...change.facts, ...change.sends.flatMap(({ fields, hidden }) => [...fields, ...hidden])];
    return { reply, operation, shown: [control, ...facts.flatMap(({ name, value }) => [name, value])].join('\n') };
  } catch (error) {
    action.wasStopped = error instanceof Failure;
    throw error;
  } finally {
    action.isAsking = false;
    action.answeredAt = performance.now();
  }
}

/** The page and the control that a call would work on, for an app that must ask before each call. It gives no input. */
export async function preview(call: PageCall, selector: string | undefined, isKnownToSend = false): Promise<Preview> {
  const { tab } = call;
  const { site } = placeOf(call);
  const dialog = tab.dialogs.open;
  if (dialog)
    return { site, facts: safeFacts([{ name: 'The page asks', value: dialog.message }], tab.secrets), sends: [] };
  const target = selector === undefined || tab.lost ? undefined : await locate(call, selector).catch(ignore);
  const picture = tab.lost || isKnownToSend ? undefined : await pictureOf(call, target);
  const control = target && (await call.ask(target.frame, 'describeControl', target.id));
  const commitment = target && (await call.ask(target.frame, 'commitment', target.id, 'click'));
  if (!control || !commitment) return { site, facts: [], sends: [], picture };
  const { facts, sends } = changeBy(call, 'click', commitment);
  return {
    site,
    picture,
    control: tab.secrets.cut(named(control)),
    secret: control.secret,
    facts: safeFacts(facts, tab.secrets),
    sends: isKnownToSend || commits(commitment) ? sends : [],
  };
}
