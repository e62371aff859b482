/** Signs in again with a remembered password when a navigation meets a sign-in wall. It makes one attempt only. */
import type { SignInStop } from '#app/contract/sessions.ts';
import type { CallScope } from '#app/interfaces/browser.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import type { Login } from './known-logins.ts';
import { siteOf } from '#app/addresses/site.ts';
import type { Navigation } from '#app/navigation/verdict.ts';
import { abortable, Queue } from '#app/base/async.ts';
import type { RefNumbers } from '#app/store/ref-numbers.ts';
import { showsSignIn } from '#main/browser/loading/settling.ts';
import { sameCookie } from '#main/browser/profile/cookie-jar.ts';
import { hasData, onlySites, type ImportedLogins } from '#main/browser/profile/imported-logins.ts';
import { OriginStorage } from '#main/browser/profile/origin-storage.ts';
import type { Partition } from '#main/browser/profile/partition.ts';
import type { PasswordVault, SavedSignIn, SignIn } from '#main/browser/profile/password-vault.ts';
import type { Profile } from '#main/browser/profile/profile.ts';
import { PageCall } from '#main/browser/tab/page-call.ts';
import { Tab } from '#main/browser/tab/tab.ts';
import { SignInAttempt, type AttemptResult } from './attempt.ts';

const ATTEMPT_TIMEOUT_MS = 25_000;
const SIGNS_OUT = /(log|sign)[-_]?(out|off)(?![a-z])/i;

const STOP_REASONS: Record<SignInStop, string> = {
  refused: 'the site did not let it in',
  check: 'the site asks for a code or a CAPTCHA',
  changed: 'the form is not the one that the user filled in',
  unfinished: 'it did not get through',
};

/** What automatic sign-in needs of its session. */
interface Host {
  readonly profile: Profile;
  readonly passwords: PasswordVault;
  readonly logins: Login[];
  readonly handOver?: unknown;
  setExpired(url: string, expired: boolean): void;
}

/** A caller's navigation, and a way to repeat it. */
export interface NavigationRequest {
  call: PageCall;
  scope: Pick<CallScope, 'caller' | 'notes' | 'replay'>;
  /** Absent if it is known only afterwards, as for a reload. */
  url?: URL;
  first(this: void): Promise<Navigation>;
  again(this: void, url: URL): Promise<Navigation>;
}

export class AutoSignIn {
  /** When a remembered password last worked, by `performance.now()`. */
  lastAt = 0;
  readonly #host: Host;
  readonly #refNumbers: RefNumbers;
  readonly #queue = new Queue();
  /** Attempts not yet confirmed, keyed by the address that must open to confirm each. */
  readonly #unconfirmed = new Map<string, SavedSignIn>();
  /** When each remembered sign-in last worked, by its ciphertext. */
  readonly #confirmedAt = new Map<string, number>();

  constructor(host: Host, refNumbers: RefNumbers) {
    this.#host = host;
    this.#refNumbers = refNumbers;
  }

  get isPossible(): boolean {
    return this.#host.passwords.all.some(({ stopped }) => !stopped);
  }

  /** Opens a page. If that ends at a remembered form, it signs in and opens the page again. */
  async open(request: NavigationRequest): Promise<{ navigation: Navigation; signedIn: boolean }> {
    const { call, scope } = request;
    const since = performance.now();
    let navigation = await request.first();
    const url = request.url ?? URL.parse(navigation.redirects[0] ?? navigation.url);
    const remembered = url && this.#host.passwords.at(url.href);
    if (!url || !remembered) return { navigation, signedIn: false };
    const isWall = await this.#checkForWall(call, url, navigation);
    if (
      !isWall ||
      !remembered.forms.includes(new URL(call.tab.url).origin) ||
      SIGNS_OUT.test(url.pathname + url.search)
    )
      return { navigation, signedIn: false };

    // Queued until confirmed, so that several tabs at the same wall make only one attempt.
    const queued = this.#queue.run(async (): Promise<string | undefined> => {
      call.signal.throwIfAborted();
      const isSignedIn = (): boolean => (this.#confirmedAt.get(remembered.data) ?? 0) > since;
      const attempt = isSignedIn() ? undefined : await this.#attempt(call, scope.caller, url);
      if (attempt?.failure) return attempt.failure;
      // Navigating to a hash of the same page would load nothing.
      if (url.hash) await call.tab.unload();
      navigation = await request.again(url);
      const isStillWall = await this.#checkForWall(call, url, navigation);
      if (isSignedIn()) return undefined;
      if (isStillWall && this.#unconfirmed.delete(url.href))
        this.#host.passwords.mark(remembered, { stopped: 'refused' });
      return failureNote(isStillWall ? 'refused' : 'unfinished', attempt?.hasTyped === true);
    });
    const why = await abortable(queued, call.signal);
    const note = why ?? `The login had ended, so Perch signed in to ${url.host} again, as the user had asked it to.`;
    scope.notes.push(note);
    if (scope.replay) scope.replay.signInNote = note;
    return { navigation, signedIn: why === undefined };
  }

  /** Whether the navigation ended at a sign-in form. If it got through, that confirms the preceding attempt. */
  async #checkForWall(
    call: PageCall,
    url: URL,
    { ok, loaded, error, status_code: status }: Navigation,
  ): Promise<boolean> {
    if (loaded && !call.tab.obstacle && (await showsSignIn(call))) return true;
    const attempted = this.#unconfirmed.get(url.href);
    const isThrough = ok || error === 'nav_download' || status === 404 || status === 410;
    if (attempted && isThrough) this.#confirm(attempted, url);
    return false;
  }

  #confirm(remembered: SavedSignIn, url: URL): void {
    this.#unconfirmed.delete(url.href);
    this.#host.passwords.mark(remembered, { stopped: undefined, used_at: new Date().toISOString() });
    this.#confirmedAt.set(remembered.data, (this.lastAt = performance.now()));
    this.#host.setExpired(url.href, false);
  }

  /** Once it has typed, it continues even if the caller gives up, since there will be no second try. */
  async #attempt(callersCall: PageCall, caller: Caller, url: URL): Promise<{ failure?: string; hasTyped?: boolean }> {
    const { passwords, profile } = this.#host;
    const remembered = passwords.at(url.href);
    if (!remembered) return { failure: 'The user has just had Perch forget the password for this site.' };
    if (remembered.stopped) return { failure: failureNote(remembered.stopped, true) };
    const signIn = await passwords.open(remembered);
    if (!signIn) return { failure: 'Perch could not sign in again by itself: the keyring does not give its key.' };

    const progress = { hasTyped: false };
    const isWanted = (): boolean => passwords.holds(remembered) && !this.#host.handOver;
    const beforeTyping = (): void => {
      callersCall.signal.throwIfAborted();
      if (!isWanted()) throw new Error('The person has stepped in.');
      // Save this first, so that a crash cannot lead to a second attempt.
      passwords.mark(remembered, { stopped: 'unfinished' });
      progress.hasTyped = true;
    };
    const { result, imported } = await profile
      .withScratchPartition(caller, (scratch) => this.#signIn(scratch, signIn, url, beforeTyping, callersCall.tab))
      .catch(() => ({ result: 'unfinished' as const, imported: undefined }));
    if (result === 'needless')
      return { failure: 'The session seems to be signed in: this address may show its form to everyone.' };
    const { hasTyped } = progress;
    if (!imported || !isWanted()) {
      const stopped = result === 'landed' || result === 'passed' ? 'unfinished' : result;
      if (hasTyped) passwords.mark(remembered, { stopped });
      return { failure: failureNote(stopped, hasTyped) };
    }
    // A provider that the user chose not to keep stays signed out.
    const kept = [...remembered.origins.map(siteOf), ...this.#host.logins.map(({ site }) => site)];
    await profile.importLogins(onlySites(imported, kept));
    await profile.prepare(callersCall.tab.partition);
    this.#unconfirmed.set(url.href, remembered);
    if (result === 'landed') this.#confirm(remembered, url);
    return { hasTyped };
  }

  async #signIn(
    scratch: Partition,
    signIn: SignIn,
    url: URL,
    beforeTyping: () => void,
    callersTab: Tab,
  ): Promise<{ result: AttemptResult; imported?: ImportedLogins }> {
    // The request filter must outlive the tab, whose page may send as it unloads.
    using filtering = new DisposableStack();
    using stack = new DisposableStack();
    const before = (await scratch.jar.read()).cookies;
    const tab = new Tab(scratch, 'sign-in', this.#refNumbers);
    stack.defer(() => tab.close('after its sign-in'));
    tab.contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    const call = stack.use(new PageCall(tab, { signal: AbortSignal.timeout(ATTEMPT_TIMEOUT_MS) }));
    await abortable(tab.ready, call.signal);
    stack.use(tab.surface.paint());
    const attempt = new SignInAttempt(call, signIn, url);
    filtering.use(scratch.guard.setFilter((request) => attempt.allowsRequest(request)));
    const result = await attempt.run(beforeTyping);
    if (result !== 'landed' && result !== 'passed') return { result };
    callersTab.secrets.learnFrom(tab.secrets);

    const { cookies } = await scratch.jar.read();
    const imported: ImportedLogins = {
      cookies: [...cookies].filter(([key, cookie]) => !sameCookie(before.get(key), cookie)).map(([, each]) => each),
      storage: new Map(),
      visits: [],
    };
    for (const origin of [...attempt.origins].filter((each) => each.startsWith('http'))) {
      const { stores } = await OriginStorage.open(scratch.session, origin, stack);
      if (hasData(stores)) imported.storage.set(origin, stores);
    }
    return { result, imported };
  }
}

function failureNote(stop: SignInStop, isStopped: boolean): string {
  return isStopped
    ? `Perch tried once to sign in again by itself, but ${STOP_REASONS[stop]}. It tries no more until the user has signed in.`
    : `Perch did not sign in again by itself: ${STOP_REASONS[stop]}.`;
}
