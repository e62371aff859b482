/** Decides whether a sign-in wall gets a remembered password, and keeps that to one attempt. */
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
import { holdsAnything, partOf, type ImportedLogins } from '#main/browser/profile/imported-logins.ts';
import { OriginStorage } from '#main/browser/profile/origin-storage.ts';
import type { Partition } from '#main/browser/profile/partition.ts';
import type { PasswordVault, Remembered, SignIn } from '#main/browser/profile/password-vault.ts';
import type { Profile } from '#main/browser/profile/profile.ts';
import { PageCall } from '#main/browser/tab/page-call.ts';
import { Tab } from '#main/browser/tab/tab.ts';
import { SignInAttempt, type Ending } from './attempt.ts';

const ATTEMPT_MS = 25_000;
const SIGNS_OUT = /(log|sign)[-_]?(out|off)(?![a-z])/i;

const WHY: Record<SignInStop, string> = {
  refused: 'the site did not let it in',
  check: 'the site asks for a code or a CAPTCHA',
  changed: 'the form is not the one that the user filled in',
  unfinished: 'it did not get through',
};

/** What signing in again needs of its session. */
interface Host {
  readonly profile: Profile;
  readonly passwords: PasswordVault;
  readonly logins: Login[];
  readonly handOver?: unknown;
  noteRenewed(url: string): void;
}

/** A caller's navigation, and the way to make it once more. */
export interface Opening {
  call: PageCall;
  scope: Pick<CallScope, 'caller' | 'notes' | 'replay'>;
  /** Absent where that is known only afterwards, as for a reload. */
  url?: URL;
  first(this: void): Promise<Navigation>;
  again(this: void, url: URL): Promise<Navigation>;
}

export class SignInAgain {
  /** When a remembered password last let the session in, by `performance.now()`. */
  lastAt = 0;
  readonly #host: Host;
  readonly #refNumbers: RefNumbers;
  readonly #queue = new Queue();
  /** The attempts that have not been shown to have worked, by the address whose opening would show it. */
  readonly #unproven = new Map<string, Remembered>();
  /** When each remembered sign-in last worked, by its ciphertext. */
  readonly #provenAt = new Map<string, number>();

  constructor(host: Host, refNumbers: RefNumbers) {
    this.#host = host;
    this.#refNumbers = refNumbers;
  }

  get isPossible(): boolean {
    return this.#host.passwords.all.some(({ stopped }) => !stopped);
  }

  /** Opens a page. If that ends at a remembered form, it signs in and opens the page again. */
  async open(opening: Opening): Promise<{ navigation: Navigation; signedIn: boolean }> {
    const { call, scope } = opening;
    const since = performance.now();
    let navigation = await opening.first();
    const url = opening.url ?? URL.parse(navigation.redirects[0] ?? navigation.url);
    const remembered = url && this.#host.passwords.at(url.href);
    if (!url || !remembered) return { navigation, signedIn: false };
    const isWall = await this.#look(call, url, navigation);
    if (
      !isWall ||
      !remembered.forms.includes(new URL(call.tab.url).origin) ||
      SIGNS_OUT.test(url.pathname + url.search)
    )
      return { navigation, signedIn: false };

    // One at a time, up to its proof, so that several tabs at the same wall make one attempt.
    const turn = this.#queue.run(async (): Promise<string | undefined> => {
      call.signal.throwIfAborted();
      const isSignedIn = (): boolean => (this.#provenAt.get(remembered.data) ?? 0) > since;
      const attempt = isSignedIn() ? undefined : await this.#attempt(call, scope.caller, url);
      if (attempt?.failure) return attempt.failure;
      // Going to a part of the same page would load nothing.
      if (url.hash) await call.tab.leave();
      navigation = await opening.again(url);
      const isStillWall = await this.#look(call, url, navigation);
      if (isSignedIn()) return undefined;
      if (isStillWall && this.#unproven.delete(url.href)) this.#host.passwords.mark(remembered, { stopped: 'refused' });
      return failure(isStillWall ? 'refused' : 'unfinished', attempt?.hasTyped === true);
    });
    const why = await abortable(turn, call.signal);
    const note = why ?? `The login had ended, so Perch signed in to ${url.host} again, as the user had asked it to.`;
    scope.notes.push(note);
    if (scope.replay) scope.replay.signInNote = note;
    return { navigation, signedIn: why === undefined };
  }

  /** Whether the navigation has ended at a sign-in form. If it has got through instead, that proves the attempt before it. */
  async #look(call: PageCall, url: URL, { ok, loaded, error, status_code: status }: Navigation): Promise<boolean> {
    if (loaded && !call.tab.obstacle && (await showsSignIn(call))) return true;
    const attempted = this.#unproven.get(url.href);
    const isThrough = ok || error === 'nav_download' || status === 404 || status === 410;
    if (attempted && isThrough) this.#prove(attempted, url);
    return false;
  }

  #prove(remembered: Remembered, url: URL): void {
    this.#unproven.delete(url.href);
    this.#host.passwords.mark(remembered, { stopped: undefined, used_at: new Date().toISOString() });
    this.#provenAt.set(remembered.data, (this.lastAt = performance.now()));
    this.#host.noteRenewed(url.href);
  }

  /** Once it has typed, it goes on without its caller, since there will be no second try. */
  async #attempt(callers: PageCall, caller: Caller, url: URL): Promise<{ failure?: string; hasTyped?: boolean }> {
    const { passwords, profile } = this.#host;
    const remembered = passwords.at(url.href);
    if (!remembered) return { failure: 'The user has just had Perch forget the password for this site.' };
    if (remembered.stopped) return { failure: failure(remembered.stopped, true) };
    const signIn = await passwords.open(remembered);
    if (!signIn) return { failure: 'Perch could not sign in again by itself: the keyring does not give its key.' };

    const progress = { hasTyped: false };
    const isWanted = (): boolean => passwords.holds(remembered) && !this.#host.handOver;
    const beforeTyping = (): void => {
      callers.signal.throwIfAborted();
      if (!isWanted()) throw new Error('The person has stepped in.');
      // On disk first, so that a crash cannot lead to a second attempt.
      passwords.mark(remembered, { stopped: 'unfinished' });
      progress.hasTyped = true;
    };
    const { ending, haul } = await profile
      .inScratch(caller, (scratch) => this.#signIn(scratch, signIn, url, beforeTyping, callers.tab))
      .catch(() => ({ ending: 'unfinished' as const, haul: undefined }));
    if (ending === 'needless')
      return { failure: 'The session seems to be signed in: this address may show its form to everyone.' };
    const { hasTyped } = progress;
    if (!haul || !isWanted()) {
      const stopped = ending === 'landed' || ending === 'passed' ? 'unfinished' : ending;
      if (hasTyped) passwords.mark(remembered, { stopped });
      return { failure: failure(stopped, hasTyped) };
    }
    // A provider that the person did not keep stays signed out.
    const kept = [...remembered.origins.map(siteOf), ...this.#host.logins.map(({ site }) => site)];
    await profile.bring(partOf(haul, kept));
    await profile.prepare(callers.tab.partition);
    this.#unproven.set(url.href, remembered);
    if (ending === 'landed') this.#prove(remembered, url);
    return { hasTyped };
  }

  async #signIn(
    scratch: Partition,
    signIn: SignIn,
    url: URL,
    beforeTyping: () => void,
    callersTab: Tab,
  ): Promise<{ ending: Ending; haul?: ImportedLogins }> {
    // It outlasts the tab, whose page may send as it goes.
    using screening = new DisposableStack();
    using stack = new DisposableStack();
    const before = (await scratch.jar.read()).cookies;
    const tab = new Tab(scratch, 'sign-in', this.#refNumbers);
    stack.defer(() => tab.close('after its sign-in'));
    tab.contents.setWindowOpenHandler(() => ({ action: 'deny' }));
    const call = stack.use(new PageCall(tab, { signal: AbortSignal.timeout(ATTEMPT_MS) }));
    await abortable(tab.ready, call.signal);
    stack.use(tab.surface.paint());
    const attempt = new SignInAttempt(call, signIn, url);
    screening.use(scratch.guard.screen((request) => attempt.admits(request)));
    const ending = await attempt.run(beforeTyping);
    if (ending !== 'landed' && ending !== 'passed') return { ending };
    callersTab.secrets.learnFrom(tab.secrets);

    const { cookies } = await scratch.jar.read();
    const haul: ImportedLogins = {
      cookies: [...cookies].filter(([key, cookie]) => !sameCookie(before.get(key), cookie)).map(([, each]) => each),
      storage: new Map(),
      visits: [],
    };
    for (const origin of [...attempt.origins].filter((each) => each.startsWith('http'))) {
      const { stores } = await OriginStorage.open(scratch.session, origin, stack);
      if (holdsAnything(stores)) haul.storage.set(origin, stores);
    }
    return { ending, haul };
  }
}

function failure(stop: SignInStop, isStopped: boolean): string {
  return isStopped
    ? `Perch tried once to sign in again by itself, but ${WHY[stop]}. It tries no more until the user has signed in.`
    : `Perch did not sign in again by itself: ${WHY[stop]}.`;
}
