/**
 * The offer to remember a sign-in. Unless the user ticks it, what they type stays in memory until the hand-over ends.
 */
import { EventEmitter } from 'node:events';
import type { Protocol } from 'devtools-protocol';
import type { BarState } from '#app/contract/hand-over.ts';
import { SIGN_IN_BINDING } from '#app/contract/page-secrets.ts';
import { formEntrySchema, type FormEntry } from '#app/contract/page-sign-in.ts';
import { isSamePage } from '#app/addresses/url.ts';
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
  /** The address of the page where the password was typed. */
  #formUrl = '';
  #ticked?: boolean;
  #isWithdrawn = false;

  constructor(tab: Tab, vault: PasswordVault, askedUrl: URL | undefined) {
    super();
    this.#tab = tab;
    this.#vault = vault;
    this.#askedUrl = askedUrl;
    canEncrypt()
      .then(async (can) => {
        if (!can || this.#isWithdrawn) return;
        tab.cdp.on('Runtime.bindingCalled', this.#onEntry).on('Network.requestWillBeSent', this.#onRequest);
        await tab.cdp.send('Runtime.addBinding', { name: SIGN_IN_BINDING, executionContextName: 'perch' });
      })
      .catch(ignore);
  }

  get view(): BarState['remember'] {
    const origin = repeatableSteps(this.#entries)?.at(-1)?.origin;
    // Ticked by default if a password is already remembered, so that the new one replaces it.
    return origin === undefined ? undefined : { origin, ticked: this.#ticked ?? this.#savedOrigin !== undefined };
  }

  tick(on: boolean): void {
    this.#ticked = on;
  }

  /** Call after the sign-in. Remembers or forgets the password, as the checkbox says. */
  async settle(): Promise<void> {
    const steps = repeatableSteps(this.#entries);
    if (!steps) return;
    const savedOrigin = this.#savedOrigin;
    if (!this.view?.ticked) return savedOrigin === undefined ? undefined : this.#vault.forget(savedOrigin);
    // Drop parameters, which may be one-time tokens.
    const [form = '', landing = ''] = [this.#formUrl, this.#tab.url].map((url) =>
      url.replace(/\?[^#]*/g, '').replace(/#.*=.*/, ''),
    );
    const pages = isSamePage(form, landing) ? undefined : { form, landing };
    await this.#vault.remember(this.#origins, { steps, sentTo: [...this.#sentTo], pages });
  }

  /** The app's origins: the one requested, and the one where the sign-in ended if that is on the same site. */
  get #origins(): [string, ...string[]] {
    const end = URL.parse(this.#tab.url)?.origin ?? '';
    const asked = this.#askedUrl?.origin ?? end;
    return end !== asked && siteOf(end) === siteOf(asked) ? [asked, end] : [asked];
  }

  get #savedOrigin(): string | undefined {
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
    this.#isWithdrawn = true;
    this.#entries = [];
    cdp.off('Runtime.bindingCalled', this.#onEntry).off('Network.requestWillBeSent', this.#onRequest);
    cdp.send('Runtime.removeBinding', { name: SIGN_IN_BINDING }).catch(ignore);
  }

  [Symbol.dispose](): void {
    this.withdraw();
  }
}
