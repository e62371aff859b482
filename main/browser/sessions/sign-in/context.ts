import type { SignInStep } from '#app/contract/hand-over.ts';
import type { Failure } from '#app/base/failure.ts';
import type { Login } from './known-logins.ts';
import type { Profile } from '#main/browser/profile/profile.ts';
import type { Tab } from '#main/browser/tab/tab.ts';

/** What the steps of a sign-in need from their hand-over, once the window no longer shows the page. */
export interface SignInContext {
  url: URL;
  site: string;
  tab: Tab;
  profile: Profile;
  logins: Login[];
  /** Its abort reason is the failure that the hand-over will end with. */
  signal: AbortSignal;
  /** The sites to keep, if they were named in advance. */
  keep?: string[];
  show(step: SignInStep): void;
  /** Asks the user, and returns the sites that they left ticked. */
  choose(step: Extract<SignInStep, { at: 'choosing' }>): Promise<string[]>;
  /** Sets the failure to report if the user cancels. */
  onCancel(failure: Failure): void;
  /** `advice` is shown to the user at the end, whatever the outcome. `caveat` goes to the caller on success. */
  advise(advice: string[], caveat?: string): void;
  /** Restarts the idle timeout. */
  touch(): void;
}

/** For each site that was kept, the origins at which it was used. */
export type KeptSites = Map<string, string[]>;
