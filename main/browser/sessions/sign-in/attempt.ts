/** One replay of a remembered sign-in, in a tab and a partition that no caller can reach. */
import type { OnBeforeRequestListenerDetails, UploadData } from 'electron';
import { encodingsPattern } from '#app/contract/page-secrets.ts';
import type { FormEntry, SignInForm } from '#app/contract/page-sign-in.ts';
import type { SignInStop } from '#app/contract/sessions.ts';
import { isSamePage, withoutHash } from '#app/addresses/url.ts';
import { asksForCheck, isPrivateChannel, isSameForm, passwordOf } from './steps.ts';
import { followNavigation, waitForEffects } from '#main/browser/actions/action-effects.ts';
import { Input } from '#main/browser/actions/input.ts';
import { navigate } from '#main/browser/loading/navigate.ts';
import { showsSignIn } from '#main/browser/loading/settling.ts';
import type { SignIn } from '#main/browser/profile/password-vault.ts';
import { mainFrame } from '#main/browser/tab/frame-tree.ts';
import { unlessGone, type PageCall } from '#main/browser/tab/page-call.ts';

const PAGE_TIMEOUT_MS = 15_000;
/**
 * How long to wait for a form to go: the server may be slow, or the page may keep the form for a moment after success.
 */
const FORM_STAYS_MS = 2000;
const POLL_MS = 100;

/**
 * `passed`: it reached a page with no sign-in form, which does not prove a login. `landed`: a page that needed a
 * sign-in before the password no longer does. `needless`: that page needed no sign-in in the first place.
 */
export type AttemptResult = 'landed' | 'passed' | 'needless' | SignInStop;

export class SignInAttempt {
  /** The origins of the pages that it went through. */
  readonly origins = new Set<string>();
  readonly #call: PageCall;
  readonly #signIn: SignIn;
  readonly #wanted: URL;
  /** Opened instead of the form's own address, which may show the form even to someone who is signed in. */
  readonly #landing?: URL;
  readonly #usedSteps = new Set<FormEntry>();
  #password?: string;
  /** Why a request was blocked: it was for the wanted address, or it would have sent the password elsewhere. */
  #blocked?: 'wanted' | 'elsewhere';

  constructor(call: PageCall, signIn: SignIn, wanted: URL) {
    this.#call = call;
    this.#signIn = signIn;
    this.#wanted = wanted;
    const { pages } = signIn;
    if (pages && isSamePage(wanted.href, pages.form)) this.#landing = new URL(pages.landing);
  }

  /** `beforeTyping` runs once, before anything that the site could count as an attempt. */
  async run(beforeTyping: () => void): Promise<AttemptResult> {
    const call = this.#call;
    const { tab } = call;
    tab.contents.on('did-navigate', (_event, url) => this.origins.add(new URL(url).origin));
    await navigate(call, this.#landing ?? this.#wanted, PAGE_TIMEOUT_MS);
    for (let hasTyped = false; ;) {
      if (this.#blocked === 'wanted') return 'passed';
      if (tab.navigation.failure) return this.#blocked ? 'changed' : 'unfinished';
      if (!(await showsSignIn(call))) return this.#verify();
      const { buttons, hasCaptcha, ...form } = await call.ask(mainFrame(call), 'signInForm');
      const step = this.#stepFor(form, buttons);
      if (step?.fields.length !== 0 && (hasCaptcha || asksForCheck(form))) return 'check';
      if (!step) return this.#password !== undefined && !this.#blocked ? 'refused' : 'changed';
      if (step.fields.length > 0 && !hasTyped) beforeTyping();
      hasTyped ||= step.fields.length > 0;
      if (!(await this.#performStep(step, form))) return 'changed';
    }
  }

  /** The remembered step that fits this form. Each is used at most once, and none after the password. */
  #stepFor(form: SignInForm, buttons: string[]): FormEntry | undefined {
    const candidates = this.#signIn.steps.filter(
      (step) =>
        this.#password === undefined &&
        !this.#usedSteps.has(step) &&
        step.origin === URL.parse(this.#call.tab.url)?.origin &&
        (step.button === undefined || buttons.includes(step.button)),
    );
    return candidates.find((step) => step.fields.length > 0 && isSameForm(step, form)) ?? candidates.find(isButtonOnly);
  }

  /** Fills in and submits one step, and waits for the result. False if the form no longer fits. */
  async #performStep(step: FormEntry, form: SignInForm): Promise<boolean> {
    const call = this.#call;
    const { tab } = call;
    const [frame, since, fromUrl] = [mainFrame(call), performance.now(), tab.url];
    this.#usedSteps.add(step);
    this.#password = passwordOf(step);
    tab.navigation.begin();
    const isFilled = isButtonOnly(step) || (await call.ask(frame, 'fillSignIn', form, step.values).catch(unlessGone));
    // Some forms submit themselves once they are filled in.
    if (tab.navigation.attempt.starts === 0 && !tab.navigation.leaving) {
      if (!isFilled) return false;
      if (step.button === undefined) await new Input(call, call.beginAction('input')).press('Enter');
      else if ((await call.ask(frame, 'pressSignIn', form, step.button).catch(unlessGone)) === false) return false;
    }
    const isFormStillShown = async (): Promise<boolean> => {
      const now = await call.unlessNavigating(call.ask(frame, 'signInForm'), FORM_STAYS_MS);
      return now !== undefined && isSameForm(now, form) && tab.navigation.attempt.starts === 0;
    };
    const mayStillRespond = (): boolean =>
      tab.traffic.pendingSince(since) > 0 ||
      performance.now() < Math.max(since, tab.traffic.lastActiveAt) + FORM_STAYS_MS;
    do await waitForEffects(call, since);
    while (
      (await isFormStillShown()) &&
      mayStillRespond() &&
      !(await call.until(() => tab.navigation.leaving, POLL_MS))
    );
    await waitForEffects(call, since);
    await followNavigation(call, fromUrl, since);
    return true;
  }

  async #verify(): Promise<AttemptResult> {
    const call = this.#call;
    if (!this.#landing) return 'passed';
    if (this.#usedSteps.size === 0) return 'needless';
    const { ok, url } = await navigate(call, this.#landing, PAGE_TIMEOUT_MS);
    return ok && isSamePage(url, this.#landing.href) && !(await showsSignIn(call)) ? 'landed' : 'refused';
  }

  /**
   * Filters the page's requests. The password may go only to origins that the user's own sign-in sent to, whatever a
   * script or a redirect does. The wanted address is left for the caller's tab to open, since opening it may have
   * effects.
   */
  allowsRequest(request: OnBeforeRequestListenerDetails): boolean {
    const { url, method, resourceType } = request;
    const isPage = resourceType === 'mainFrame';
    // A provider may return its token to that same address, in the hash. That request must go through.
    const isWanted =
      withoutHash(url) === withoutHash(this.#wanted.href) && (url === this.#wanted.href || !/#.*=/.test(url));
    const stop = this.#leaksPassword(request)
      ? 'elsewhere'
      : isPage && method === 'GET' && isWanted && !this.#landing && this.#usedSteps.size > 0 && 'wanted';
    if (stop && (isPage || method !== 'GET')) this.#blocked = stop;
    return !stop;
  }

  #leaksPassword({ url, uploadData = [] }: { url: string; uploadData?: UploadData[] }): boolean {
    const [password, { steps, sentTo }] = [this.#password, this.#signIn];
    const { origin, searchParams } = new URL(url);
    if (password === undefined) return false;
    if ((origin === steps.at(-1)?.origin || sentTo.includes(origin)) && isPrivateChannel(origin)) return false;
    const body = uploadData.map(({ bytes }) => bytes ?? '').join('');
    return searchParams.values().some((value) => value === password) || body.search(encodingsPattern(password)) >= 0;
  }
}

function isButtonOnly({ fields }: FormEntry): boolean {
  return fields.length === 0;
}
