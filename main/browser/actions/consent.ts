/**
 * Asks the person's permission before input that may commit a change. Writes that the answer does not cover are held
 * and asked about separately, by the ledger.
 */
import type { Change, Rule } from '#app/contract/confirmations.ts';
import type { PredictedEffect, Trigger } from '#app/contract/page-acting.ts';
import type { Preview } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { clip } from '#app/base/text.ts';
import { abortable, ignore, within } from '#app/base/async.ts';
import type { Action, ControlApproval } from '#app/writes/action.ts';
import { mayChangeSomething } from '#app/writes/predict-change.ts';
import { operationOf, relativeTo, withoutIds } from '#app/writes/operation.ts';
import { describeForm, MASK, safeFacts } from '#app/writes/request-preview.ts';
import { snapshot } from '../reading/masked-picture.ts';
import { locate } from '../reading/targets.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';

const PICTURE_MS = 3000;

export interface ActionDescription {
  /** The verb for the call log, which goes before the control's name: "Clicked", "Typed in". */
  did: string;
  target?: Target;
  /** What the action types, selects or uploads. */
  values?: string[];
  uploads?: true;
  isHover?: true;
  /** The action accepts a dialog, and so inherits the permission of the action that opened it. */
  continuesDialog?: boolean;
  /**
   * Set if the action needs permission whatever its target. `always` is part of the text of an "always allow" rule;
   * without it, the action can only be allowed once.
   */
  asks?: Pick<Change, 'verbPhrase' | 'facts'> & { always?: string };
}

function controlLabel({ role, name }: { role: string; name: string }): string {
  const isField = /box$|^(select|password|number)$/.test(role) && role !== 'checkbox';
  return [isField && name ? '' : role, name && `"${name.replaceAll('"', "'")}"`].filter(Boolean).join(' ');
}

function pageLocation({ tab }: PageCall): { site: string; page: string } {
  const url = URL.parse(tab.url);
  return { site: url?.origin ?? '', page: withoutIds(url?.pathname ?? '') };
}

async function pictureOf(call: PageCall, target: Target | undefined): Promise<Change['picture']> {
  return call.tab.obstacle ? undefined : within(PICTURE_MS, snapshot(call, target).catch(ignore));
}

/**
 * Records the action's description, and asks permission if this kind of action always needs it. Returns false if the
 * page changed while the person was deciding, in which case the action must start again.
 */
export async function describeAndAsk(
  call: PageCall,
  action: Action,
  { did, target, values, uploads, asks, continuesDialog, isHover }: ActionDescription,
): Promise<boolean> {
  const { tab, scope } = call;
  const confirms = action.person?.confirms;
  action.did = action.gesture = did.replace(/ (in|to|over)$/, '');
  // Awaited only if needed. A frame answers in order, so this is answered before the input changes anything.
  const described = Promise.resolve(target && call.ask(target.frame, 'describeControl', target.id).catch(ignore)).then(
    (control) => {
      if (control && controlLabel(control))
        action.did = action.gesture = tab.secrets.redactText(`${did} ${controlLabel(control)}`);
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

  const cause = continuesDialog ? tab.dialogs.open?.cause : undefined;
  if (cause) Object.assign(action, { yes: cause.yes, gesture: cause.gesture, controlRule: cause.controlRule });
  const question = asks ?? (tab.sockets.hasUnheld && target && !isHover ? unheldSocketQuestion(entered) : undefined);
  if (!question || action.yes) return true;
  const state = (): unknown[] => [tab.url, tab.frames.main, tab.dialogs.open];
  const before = state();
  const name = control ? controlLabel(control) : '';
  const former = `${question.verbPhrase} ${name}`.trim();
  const text = question.always === undefined ? '' : `${former} ${question.always} on ${pageLocation(call).page}`;
  const rules = [{ text: text.replace(/ +/g, ' '), former }];
  const yes = await askPerson(call, action, { ...question, ...(name && { control: name }), sends: [], rules });
  if (!state().every((each, index) => each === before[index])) return false;
  action.yes = yes;
  return true;
}

/** The question for a page with a socket whose messages Perch cannot hold, where any input might send something. */
function unheldSocketQuestion(entered: Action['entered']): ActionDescription['asks'] {
  const facts = entered.map(({ value = '', secret }) => ({ name: 'Text', value: secret ? MASK : value }));
  const why = { name: 'Note', value: 'This page sends in a way that Perch cannot hold, so you are asked first' };
  return { verbPhrase: 'use', facts: [...facts, why], always: '' };
}

/**
 * Asks permission before a click or key that may commit a change. `find` returns the element, or just the focused
 * frame. It is called again after the person answers, because the answer holds only if the page is still as it was
 * shown.
 */
export async function askIfCommitting(
  call: PageCall,
  action: Action,
  trigger: Trigger,
  find: (again: boolean) => Promise<{ frame: Frame; id?: number }>,
): Promise<void> {
  let shown: { state: string; yes?: ControlApproval } | undefined;
  // The form is recorded even when nobody is asked, since recipes identify an operation by its button too.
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
    if (!shown && !mayChangeSomething(commitment)) return;
    if (trigger !== 'click' || shown) action.picture = await pictureOf(call, { frame, id: commitment.id });
    const { operation, ...change } = describeChange(call, trigger, commitment, action);
    const yes = await askPerson(call, action, change, operation);
    if (!yes) return;
    // An option's submitted value may differ from its label, so the approval covers both.
    const values = commitment.fields.map(({ value, shown }) => (shown === undefined ? '' : value));
    shown = { state, yes: { ...yes, shown: [yes.shown, ...values].join('\n') } };
  }
}

/** Records which form an action posts. */
export function noteForm(action: Action, form: PredictedEffect['form'] | null | undefined): void {
  if (form?.posts) action.form = { address: form.address.replace(/[?#].*/s, ''), button: form.button };
}

function factsOf({ row, selected, fields }: PredictedEffect, { files }: Pick<Action, 'files'>): Change['facts'] {
  // Pages often upload a file at once and later submit only its id, so list the files that no field mentions.
  const given = files.map(({ name }) => name).filter((name) => !fields.some(({ value }) => value?.includes(name)));
  const facts = { 'In the row': row, Selected: selected, 'Files given': [...new Set(given)].join(', ') };
  return Object.entries(facts).flatMap(([name, value]) => (value ? { name, value } : []));
}

/** Builds the question for the person: what the control would send, and the rule that would always allow it. */
function describeChange(
  call: PageCall,
  trigger: Trigger,
  commitment: PredictedEffect,
  action: Pick<Action, 'files'> = { files: [] },
): Omit<Change, 'site'> & { operation?: string } {
  const { role, name, form, link, fields } = commitment;
  const { site, page } = pageLocation(call);
  const control = name ? controlLabel({ role, name }) : '';
  const url = URL.parse(form?.address ?? link ?? '');
  const method = form?.posts ? 'POST' : 'GET';
  const data = form ? fields.flatMap(({ name, value }) => (name && value !== undefined ? { name, value } : [])) : [];
  const operation = url ? call.tab.secrets.redact(operationOf({ method, url, fields: data }, form?.button)) : undefined;
  const isKnown = operation !== undefined && (form?.posts ?? true);
  const text = isKnown ? relativeTo(site, form ? operation : `${operation} by ${control}`) : `${control} on ${page}`;
  return {
    verbPhrase: trigger === 'click' ? 'click' : control ? 'press' : 'send a form',
    ...(control && { control }),
    facts: factsOf(commitment, action),
    sends: [describeForm(url ? `${method} ${url.href}` : undefined, link ? [] : fields, call.tab.secrets)],
    rules: [{ text, former: control || `POST ${relativeTo(site, (url?.origin ?? '') + (url?.pathname ?? ''))}` }],
    operation,
  };
}

/** Whether the person has just approved this very change, as happens when an app must ask before each call. */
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

/**
 * Asks the person, and throws if they refuse. Returns `undefined` if a saved rule already allows the change; the writes
 * that follow are then checked against the rules alone.
 */
async function askPerson(
  call: PageCall,
  action: Action,
  change: Omit<Change, 'site'>,
  operation?: string,
): Promise<ControlApproval | undefined> {
  const { person } = action;
  const { secrets } = call.tab;
  const { site } = pageLocation(call);
  const rules = change.rules.map((rule): Rule => ({ ...rule, text: clip(secrets.redact(rule.text), 1200) }));
  action.controlRule = rules[0]?.text;
  if (!person || rules.every((rule) => person.allows(site, rule))) return undefined;
  const control = change.control && secrets.redact(change.control);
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

/**
 * Describes the page and control that a call would act on, without sending input. For apps that must ask before each
 * call.
 */
export async function preview(call: PageCall, selector: string | undefined, isKnownToSend = false): Promise<Preview> {
  const { tab } = call;
  const { site } = pageLocation(call);
  const dialog = tab.dialogs.open;
  if (dialog)
    return { site, facts: safeFacts([{ name: 'The page asks', value: dialog.message }], tab.secrets), sends: [] };
  const target = selector === undefined || tab.lost ? undefined : await locate(call, selector).catch(ignore);
  const picture = tab.lost || isKnownToSend ? undefined : await pictureOf(call, target);
  const control = target && (await call.ask(target.frame, 'describeControl', target.id));
  const commitment = target && (await call.ask(target.frame, 'commitment', target.id, 'click'));
  if (!control || !commitment) return { site, facts: [], sends: [], picture };
  const { facts, sends } = describeChange(call, 'click', commitment);
  return {
    site,
    picture,
    control: tab.secrets.redact(controlLabel(control)),
    secret: control.secret,
    facts: safeFacts(facts, tab.secrets),
    sends: isKnownToSend || mayChangeSomething(commitment) ? sends : [],
  };
}
