/** One go through a remembered sign-in, in a tab and a partition that no caller has. */
import type { OnBeforeRequestListenerDetails, UploadData } from 'electron';
import { spellingsOf } from '#app/contract/page-secrets.ts';
import type { FormEntry, SignInForm } from '#app/contract/page-sign-in.ts';
import type { SignInStop } from '#app/contract/sessions.ts';
import { samePlace, withoutHash } from '#app/addresses/url.ts';
import { asksForCheck, isPrivateChannel, isSameForm, passwordOf } from './steps.ts';
import { followNavigation, waitForEffects } from '#main/browser/actions/action-effects.ts';
import { Input } from '#main/browser/actions/input.ts';
import { navigate } from '#main/browser/loading/navigate.ts';
import { showsSignIn } from '#main/browser/loading/settling.ts';
import type { SignIn } from '#main/browser/profile/password-vault.ts';
import { mainFrame } from '#main/browser/tab/frame-tree.ts';
import { unlessGone, type PageCall } from '#main/browser/tab/page-call.ts';

const PAGE_MS = 15_000;
/** A page may keep its form up for a moment after its server has said yes, or answer slowly. */
const FORM_STAYS_MS = 2000;
const LOOK_MS = 100;

/**
 * `passed` is a page that asks for no sign-in, which proves nothing. `landed` is a page that asked for one before the
 * password, and does not now. `needless` is one that did not ask.
 */
export type Ending = 'landed' | 'passed' | 'needless' | SignInStop;

export class SignInAttempt {
  /** Of the pages that it went through. */
  readonly origins = new Set<string>();
  readonly #call: PageCall;
  readonly #signIn: SignIn;
  readonly #wanted: URL;
  /** Stands in for the form's own address, which may show the form to everyone. */
  readonly #landing?: URL;
  readonly #done = new Set<FormEntry>();
  #password?: string;
  /** Why a request of the page's was stopped. */
  #stoppedAt?: 'wanted' | 'elsewhere';

  constructor(call: PageCall, signIn: SignIn, wanted: URL) {
    this.#call = call;
    this.#signIn = signIn;
    this.#wanted = wanted;
    const { pages } = signIn;
    if (pages && samePlace(wanted.href, pages.form)) this.#landing = new URL(pages.landing);
  }

  /** `beforeTyping` runs once, before anything that the site could count as an attempt. */
  async run(beforeTyping: () => void): Promise<Ending> {
    const call = this.#call;
    const { tab } = call;
    tab.contents.on('did-navigate', (_event, url) => this.origins.add(new URL(url).origin));
    await navigate(call, this.#landing ?? this.#wanted, PAGE_MS);
    for (let hasTyped = false; ;) {
      if (this.#stoppedAt === 'wanted') return 'passed';
      if (tab.navigation.failure) return this.#stoppedAt ? 'changed' : 'unfinished';
      if (!(await showsSignIn(call))) return this.#pastForm();
      const { buttons, hasCaptcha, ...form } = await call.ask(mainFrame(call), 'signInForm');
      const step = this.#stepFor(form, buttons);
      if (step?.fields.length !== 0 && (hasCaptcha || asksForCheck(form))) return 'check';
      if (!step) return this.#password !== undefined && !this.#stoppedAt ? 'refused' : 'changed';
      if (step.fields.length > 0 && !hasTyped) beforeTyping();
      hasTyped ||= step.fields.length > 0;
      if (!(await this.#take(step, form))) return 'changed';
    }
  }

  /** Each step is taken once at most, and none after the password. */
  #stepFor(form: SignInForm, buttons: string[]): FormEntry | undefined {
    const open = this.#signIn.steps.filter(
      (step) =>
        this.#password === undefined &&
        !this.#done.has(step) &&
        step.origin === URL.parse(this.#call.tab.url)?.origin &&
        (step.button === undefined || buttons.includes(step.button)),
    );
    return open.find((step) => step.fields.length > 0 && isSameForm(step, form)) ?? open.find(isPress);
  }

  async #take(step: FormEntry, form: SignInForm): Promise<boolean> {
    const call = this.#call;
    const { tab } = call;
    const [frame, since, fromUrl] = [mainFrame(call), performance.now(), tab.url];
    this.#done.add(step);
    this.#password = passwordOf(step);
    tab.navigation.begin();
    const isFilled = isPress(step) || (await call.ask(frame, 'fillSignIn', form, step.values).catch(unlessGone));
    // Some forms send themselves once they are full.
    if (tab.navigation.journey.starts === 0 && !tab.navigation.leaving) {
      if (!isFilled) return false;
      if (step.button === undefined) await new Input(call, call.begin(true)).press('Enter');
      else if ((await call.ask(frame, 'pressSignIn', form, step.button).catch(unlessGone)) === false) return false;
    }
    const stays = async (): Promise<boolean> => {
      const now = await call.unlessLeaving(call.ask(frame, 'signInForm'), FORM_STAYS_MS);
      return now !== undefined && isSameForm(now, form) && tab.navigation.journey.starts === 0;
    };
    const isAwaited = (): boolean =>
      tab.traffic.pendingSince(since) > 0 ||
      performance.now() < Math.max(since, tab.traffic.lastActiveAt) + FORM_STAYS_MS;
    do await waitForEffects(call, since);
    while ((await stays()) && isAwaited() && !(await call.until(() => tab.navigation.leaving, LOOK_MS)));
    await waitForEffects(call, since);
    await followNavigation(call, fromUrl, since);
    return true;
  }

  async #pastForm(): Promise<Ending> {
    const call = this.#call;
    if (!this.#landing) return 'passed';
    if (this.#done.size === 0) return 'needless';
    const { ok, url } = await navigate(call, this.#landing, PAGE_MS);
    return ok && samePlace(url, this.#landing.href) && !(await showsSignIn(call)) ? 'landed' : 'refused';
  }

  /**
   * The password goes only where the person's own sign-in sent something, whatever a script or a redirect makes of the
   * form. And the address that was asked for is left to the caller's tab, since opening it may act.
   */
  admits(request: OnBeforeRequestListenerDetails): boolean {
    const { url, method, resourceType } = request;
    const isPage = resourceType === 'mainFrame';
    // A provider may bring its answer to that very address, in the hash.
    const isWanted =
      withoutHash(url) === withoutHash(this.#wanted.href) && (url === this.#wanted.href || !/#.*=/.test(url));
    const stop = this.#leaks(request)
      ? 'elsewhere'
      : isPage && method === 'GET' && isWanted && !this.#landing && this.#done.size > 0 && 'wanted';
    if (stop && (isPage || method !== 'GET')) this.#stoppedAt = stop;
    return !stop;
  }

  #leaks({ url, uploadData = [] }: { url: string; uploadData?: UploadData[] }): boolean {
    const [password, { steps, sentTo }] = [this.#password, this.#signIn];
    const { origin, searchParams } = new URL(url);
    if (password === undefined) return false;
    if ((origin === steps.at(-1)?.origin || sentTo.includes(origin)) && isPrivateChannel(origin)) return false;
    const body = uploadData.map(({ bytes }) => bytes ?? '').join('');
    return searchParams.values().some((value) => value === password) || body.search(spellingsOf(password)) >= 0;
  }
}

function isPress({ fields }: FormEntry): boolean {
  return fields.length === 0;
}
