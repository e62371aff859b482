import type { SignInStep } from '#app/contract/hand-over.ts';
import type { Failure } from '#app/base/failure.ts';
import type { Login } from './known-logins.ts';
import type { Profile } from '#main/browser/profile/profile.ts';
import type { Tab } from '#main/browser/tab/tab.ts';

/** What the steps of a sign-in need of their hand-over, once the person has left its page. */
export interface SignInTurn {
  url: URL;
  site: string;
  tab: Tab;
  profile: Profile;
  logins: Login[];
  /** Aborts with the failure that the hand-over is to end in. */
  signal: AbortSignal;
  /** The sites to keep, where they were named beforehand. */
  keep?: string[];
  show(step: SignInStep): void;
  /** Gives the sites that the person left ticked. */
  choose(step: Extract<SignInStep, { at: 'choosing' }>): Promise<string[]>;
  /** From now on, cancelling ends in this. */
  onCancel(failure: Failure): void;
  /** What the person is to be told at the end, however it ends; and what the caller must know of a success. */
  advise(advice: string[], caveat?: string): void;
  touch(): void;
}

/** The origins at which each site that was kept has been used. */
export type KeptSites = Map<string, string[]>;
