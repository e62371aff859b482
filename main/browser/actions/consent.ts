/** The person's part in one action: they are asked before it commits anything, and are told afterwards what it did. */
import type { Protocol } from 'devtools-protocol';
import type { Change, Snapshot } from '../../../app/contract/confirmations.ts';
import { LIMITS } from '../../../app/contract/limits.ts';
import type { Commitment, Trigger } from '../../../app/contract/page-acting.ts';
import { commits, isWrite } from '../../../app/core/commitments.ts';
import { Failure } from '../../../app/core/failure.ts';
import { redactUrl } from '../../../app/core/redact.ts';
import { clip, quote } from '../../../app/core/text.ts';
import { abortable, ignore, within } from '../../../app/core/waiting.ts';
import { holdOver, type WriteWindow } from '../profile/write-hold.ts';
import { snapshot } from '../reading/snapshot.ts';
import type { OpenDialog } from '../tab/dialogs.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import type { Tab } from '../tab/tab.ts';

const PICTURE_MS = 3000;
const MAX_TOLD_WRITES = 5;
const MAX_FIELDS = 60;
const MAX_FACT_CHARS = 20_000;

/** The confirm boxes that an allowed action has raised. Accepting one is the same deed. */
const allowedDialogs = new WeakSet<OpenDialog>();

const running = new WeakMap<Tab, Consent>();

export function waitsForPerson(tab: Tab): boolean {
  return running.get(tab)?.waits ?? false;
}

/** While an action runs, its page takes no input but the action's own. */
export function yieldToPerson(tab: Tab): void {
  running.get(tab)?.withdraw();
}

export interface Deed {
  /** For the record, before the control's name: "Clicked", "Typed in". */
  did: string;
  target?: Target;
  /** Set where the action commits whatever its target: how it reads after "asks to", and with what. */
  asks?: Pick<Change, 'deed' | 'facts'>;
}

function named({ role, name }: { role: string; name: string }): string {
  const isField = /box$|^(select|password|number)$/.test(role) && role !== 'checkbox';
  return [isField && name ? '' : role, name && `"${name.replaceAll('"', "'")}"`].filter(Boolean).join(' ');
}

export class Consent implements Disposable {
  /** When the person last answered. An action's time starts afresh from there. */
  answeredAt = 0;
  /** A question ended without a yes, so that what it was about has not been done. */
  wasCutShort = false;
  readonly #call: PageCall;
  readonly #site: string;
  readonly #window?: WriteWindow;
  readonly #takenOver = new AbortController();
  readonly #writes = new Set<string>();
  #words?: Promise<string>;
  #told = '';
  #isAsking = false;
  #picture?: Snapshot;

  constructor(call: PageCall) {
    const { tab } = call;
    const { person } = call.scope;
    this.#call = call;
    this.#site = URL.parse(tab.url)?.origin ?? '';
    const shown = (): Pick<Change, 'facts' | 'picture'> => ({
      facts: this.#told ? [{ name: 'After', value: this.#told }] : [],
      picture: this.#picture,
    });
    this.#window = person && holdOver(tab).open({ tab, person, site: this.#site, shown });
    running.set(tab, this);
    tab.cdp.on('Network.requestWillBeSent', this.#onRequest);
  }

  /** Whether anything may yet have to be asked. */
  get asks(): boolean {
    return this.#window !== undefined && this.#window.verdict !== 'yes';
  }

  withdraw(): void {
    this.#takenOver.abort(
      new Failure('person_has_control', 'The person has taken the page over. Ask them what they would like.'),
    );
    if (this.holdsWrite) this.#window?.decide('silence');
  }

  get waits(): boolean {
    return this.#isAsking || this.holdsWrite;
  }

  get holdsWrite(): boolean {
    return this.#window?.holds ?? false;
  }

  /** Before any input. False if the page has changed while the person was asked, so that all must be done again. */
  async begin({ did, target, asks }: Deed): Promise<boolean> {
    const call = this.#call;
    const { tab } = call;
    // Not awaited: a frame answers in turn, and so before the input changes anything.
    const control = target && call.ask(target.frame, 'describeControl', target.id).catch(ignore);
    this.#words = Promise.resolve(control).then(
      (each) =>
        (this.#told = tab.secrets.cutFromText(
          each && named(each) ? `${did} ${named(each)}` : did.replace(/ (in|to|over)$/, ''),
        )),
    );
    if (this.#window || call.scope.record?.keepsPicture) await this.#takePicture(target);
    if (tab.dialogs.open && allowedDialogs.has(tab.dialogs.open)) this.#window?.decide('yes');
    if (!asks || !this.asks) return true;
    const state = (): unknown[] => [tab.url, tab.frames.main, tab.dialogs.open];
    const before = state();
    const described = await control;
    const name = described ? named(described) : '';
    await this.#ask({ ...asks, ...(name && { control: name }), rules: [`${asks.deed} ${name}`.trim()] });
    if (!state().every((each, index) => each === before[index])) return false;
    this.#window?.decide('yes');
    return true;
  }

  /**
   * Before a click or a key that may commit. `find` gives the element, or only the frame that has the focus. It is
   * called again after an answer, which holds only if all is as it was shown.
   */
  async before(trigger: Trigger, find: (again: boolean) => Promise<{ frame: Frame; id?: number }>): Promise<void> {
    const call = this.#call;
    let shown: string | undefined;
    while (this.asks) {
      const { frame, id = null } = await find(shown !== undefined);
      const commitment = await call.ask(frame, 'commitment', id, trigger);
      const state = JSON.stringify([call.tab.url, frame.uniqueContextId, commitment]);
      if (state === shown) return this.#window?.decide('yes');
      if (!commitment || (shown === undefined && !commits(commitment))) return;
      if (trigger !== 'click' || shown !== undefined) await this.#takePicture({ frame, id: commitment.id });
      await this.#ask(this.#changeBy(trigger, commitment));
      shown = state;
    }
  }

  /** Waits as `wait` does, and again after the person has allowed a write that came up meanwhile. */
  async through(wait: () => Promise<unknown>): Promise<void> {
    const window = this.#window;
    if (!window) return wait().then(ignore);
    do {
      const { promise: held, resolve } = Promise.withResolvers<void>();
      window.once('change', resolve);
      // A page that waits for its own request answers nothing until the person has.
      const waited = window.holds ? undefined : wait();
      waited?.catch(ignore);
      await Promise.race([waited, held]).finally(() => window.off('change', resolve));
    } while (await this.decided());
  }

  /** Waits until no write is held. True if one was. */
  async decided(): Promise<boolean> {
    if (!this.holdsWrite) return false;
    await this.#call.until(() => !this.holdsWrite, Infinity);
    this.answeredAt = performance.now();
    return true;
  }

  /** Set once a write has been kept from leaving. */
  get refusal(): Failure | undefined {
    const { refused, verdict } = this.#window ?? {};
    if (!refused?.size) return undefined;
    const what = quote([...refused].join(', '), 300);
    return new Failure(
      'not_permitted',
      `${whyNot(verdict)} The input reached the page, but ${what} was not sent, whatever the page now shows.`,
    );
  }

  /** Puts the action in the call's record. */
  async tell(): Promise<void> {
    const { record } = this.#call.scope;
    if (!record || !this.#words) return;
    const refused = [...(this.#window?.refused ?? [])];
    const wasRefused = (write: string): boolean => refused.includes(write);
    const safe = (write: string): string => write.replace(/ (.*)/s, (_, address: string) => ` ${redactUrl(address)}`);
    record.deeds.push(
      (await within(LIMITS.sideFrameMs, this.#words)) ?? '',
      ...[...this.#writes]
        .filter((write) => !wasRefused(write) && !this.holdsWrite)
        .map((write) => `Sent ${safe(write)}`),
      ...refused.slice(0, MAX_TOLD_WRITES).map((write) => `Did not send ${safe(write)}`),
    );
    if (record.keepsPicture) record.picture = this.#picture;
  }

  [Symbol.dispose](): void {
    const { tab, scope } = this.#call;
    running.delete(tab);
    tab.cdp.off('Network.requestWillBeSent', this.#onRequest);
    if (tab.dialogs.open && this.#window?.verdict === 'yes') allowedDialogs.add(tab.dialogs.open);
    if (scope.signal.aborted) this.#window?.decide('silence');
    this.#window?.closeSoon();
  }

  readonly #onRequest = ({
    request: { method, url, postData },
    type,
  }: Protocol.Network.RequestWillBeSentEvent): void => {
    const kind = type === 'Ping' || type === 'CSPViolationReport' ? 'ping' : 'other';
    if (this.#writes.size >= MAX_TOLD_WRITES || !url.startsWith('http')) return;
    if (!isWrite(method, kind, () => Buffer.from(postData ?? ''))) return;
    const { origin, pathname } = new URL(url);
    this.#writes.add(this.#call.tab.secrets.cut(`${method} ${origin === this.#site ? '' : origin}${pathname}`));
  };

  async #takePicture(target: Target | undefined): Promise<void> {
    const call = this.#call;
    this.#picture = call.tab.obstacle ? undefined : await within(PICTURE_MS, snapshot(call, target).catch(ignore));
  }

  #changeBy(trigger: Trigger, { role, name, form, link, row, fields }: Commitment): Omit<Change, 'site'> {
    const control = name ? named({ role, name }) : '';
    const sends = form ? `${form.posts ? 'POST' : 'GET'} ${form.address}` : link && `GET ${link}`;
    const more = fields.length > MAX_FIELDS ? `${fields.length - MAX_FIELDS} more fields` : '';
    const facts = Object.entries({ 'In the row': row, Sends: sends, 'Not shown': more });
    const path = form?.posts && `POST ${form.address.replace(this.#site, '').replace(/[?#].*/s, '')}`;
    return {
      deed: trigger === 'click' ? 'click' : control ? 'press' : 'send a form',
      ...(control && { control }),
      facts: facts.flatMap(([name, value]) => (value ? { name, value } : [])),
      fields: fields.slice(0, MAX_FIELDS),
      rules: [control || path].filter((rule) => typeof rule === 'string' && rule !== '') as string[],
    };
  }

  async #ask(change: Omit<Change, 'site'>): Promise<void> {
    const call = this.#call;
    const { person } = call.scope;
    const { secrets } = call.tab;
    const signal = AbortSignal.any([call.signal, this.#takenOver.signal]);
    const site = URL.parse(call.tab.url)?.origin ?? '';
    const rules = change.rules.map((rule) => secrets.cut(rule));
    if (!person || person.allows(site, rules[0] ?? '')) return;
    const safe = (facts: Change['facts'] = []): Change['facts'] =>
      facts.map(({ name, value }) => ({ name: secrets.cut(name), value: clip(secrets.cut(value), MAX_FACT_CHARS) }));
    const { control, facts, fields } = change;
    const shown = {
      ...change,
      site,
      rules,
      control: control && secrets.cut(control),
      facts: safe(facts),
      fields: safe(fields),
    };
    this.#isAsking = this.wasCutShort = true;
    try {
      const verdict = await abortable(person.ask({ ...shown, picture: this.#picture }, signal), signal);
      if (verdict !== 'yes') throw new Failure('not_permitted', whyNot(verdict));
      this.wasCutShort = false;
    } finally {
      this.#isAsking = false;
      this.answeredAt = performance.now();
    }
  }
}

function whyNot(verdict: string | undefined): string {
  return verdict === 'no'
    ? 'The person did not allow this. Do not try it another way; ask them what they would like.'
    : 'The person was asked and gave no answer. Ask them before you try again.';
}
