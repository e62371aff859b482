/** The offer to remember a sign-in. Unless the person ticks it, what they type stays in memory and ends with their turn. */
import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import type { BarState } from '#app/contract/hand-over.ts';
import { SIGN_IN_BINDING } from '#app/contract/page-secrets.ts';
import { formEntrySchema, type FormEntry } from '#app/contract/page-sign-in.ts';
import { samePlace } from '#app/addresses/url.ts';
import { passwordOf, repeatableSteps, withEntry } from './steps.ts';
import { siteOf } from '#app/addresses/site.ts';
import { ignore } from '#app/base/async.ts';
import { canEncrypt } from '#main/browser/profile/keychain.ts';
import type { PasswordVault } from '#main/browser/profile/password-vault.ts';
import type { Tab } from '#main/browser/tab/tab.ts';

const MAX_ORIGINS = 50;

export class RememberOffer extends EventEmitter<{ change: [] }> implements Disposable {
  readonly #tab: Tab;
  readonly #vault: PasswordVault;
  readonly #askedUrl?: URL;
  readonly #sentTo = new Set<string>();
  #entries: FormEntry[] = [];
  /** Of the page that had the password. */
  #formUrl = '';
  #ticked?: boolean;
  #isOver = false;

  constructor(tab: Tab, vault: PasswordVault, askedUrl: URL | undefined) {
    super();
    this.#tab = tab;
    this.#vault = vault;
    this.#askedUrl = askedUrl;
    canEncrypt()
      .then(async (can) => {
        if (!can || this.#isOver) return;
        tab.cdp.on('Runtime.bindingCalled', this.#onEntry).on('Network.requestWillBeSent', this.#onRequest);
        await tab.cdp.send('Runtime.addBinding', { name: SIGN_IN_BINDING, executionContextName: 'perch' });
      })
      .catch(ignore);
  }

  get view(): BarState['remember'] {
    const origin = repeatableSteps(this.#entries)?.at(-1)?.origin;
    // A password that is remembered already follows the person's new one, unless they say otherwise.
    return origin === undefined ? undefined : { origin, ticked: this.#ticked ?? this.#earlier !== undefined };
  }

  tick(on: boolean): void {
    this.#ticked = on;
  }

  /** Once the person has signed in: remembers or forgets, as the box says. */
  async settle(): Promise<void> {
    const steps = repeatableSteps(this.#entries);
    if (!steps) return;
    const earlier = this.#earlier;
    if (!this.view?.ticked) return earlier === undefined ? undefined : this.#vault.forget(earlier);
    // Parameters may be tokens that work once.
    const [form = '', landing = ''] = [this.#formUrl, this.#tab.url].map((url) =>
      url.replace(/\?[^#]*/g, '').replace(/#.*=.*/, ''),
    );
    const pages = samePlace(form, landing) ? undefined : { form, landing };
    await this.#vault.remember(this.#origins, { steps, sentTo: [...this.#sentTo], pages });
  }

  /** The app's: the one that was asked for, and the one at which the sign-in has ended, if that is of the same site. */
  get #origins(): [string, ...string[]] {
    const end = URL.parse(this.#tab.url)?.origin ?? '';
    const asked = this.#askedUrl?.origin ?? end;
    return end !== asked && siteOf(end) === siteOf(asked) ? [asked, end] : [asked];
  }

  get #earlier(): string | undefined {
    const [origin] = this.#origins;
    return this.#vault.views.find((each) => each.origin === origin)?.origin;
  }

  readonly #onEntry = ({ name, payload }: Protocol.Runtime.BindingCalledEvent, frameSession?: string): void => {
    if (name !== SIGN_IN_BINDING || frameSession || !this.#tab.surface.shown) return;
    const entry = formEntrySchema.safeParse(JSON.parse(payload)).data;
    if (!entry) return;
    const before = this.view?.origin;
    this.#entries = withEntry(this.#entries, entry);
    if (passwordOf(entry)) this.#formUrl = this.#tab.url;
    if (before !== this.view?.origin) this.emit('change');
  };

  readonly #onRequest = ({ request }: Protocol.Network.RequestWillBeSentEvent): void => {
    if (this.#formUrl && request.method !== 'GET' && this.#sentTo.size < MAX_ORIGINS)
      this.#sentTo.add(URL.parse(request.url)?.origin ?? '');
  };

  withdraw(): void {
    const { cdp } = this.#tab;
    this.#isOver = true;
    this.#entries = [];
    cdp.off('Runtime.bindingCalled', this.#onEntry).off('Network.requestWillBeSent', this.#onRequest);
    cdp.send('Runtime.removeBinding', { name: SIGN_IN_BINDING }).catch(ignore);
  }

  [Symbol.dispose](): void {
    this.withdraw();
  }
}
