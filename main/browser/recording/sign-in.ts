import { siteOf } from '#app/addresses/site.ts';

/** Tracks whether the person is signing in, which is left out of the recording. */
export class SignInTracker {
  /** The site of the last recorded step. */
  #site: string;
  /** The sites that have shown a sign-in form since then. */
  readonly #formSites = new Set<string>();

  constructor(url: string) {
    this.#site = siteOf(url);
  }

  get isUnderWay(): boolean {
    return this.#formSites.size > 0;
  }

  /** An identity provider's pages, such as "Stay signed in?", are part of the sign-in even without a sign-in form. */
  isAtProvider(url: string): boolean {
    return siteOf(url) !== this.#site && this.#formSites.has(siteOf(url));
  }

  noteForm(url: string): void {
    this.#formSites.add(siteOf(url));
  }

  /** The person is back at the job itself, so any sign-in is over. */
  noteJob(url: string): void {
    this.#site = siteOf(url);
    this.#formSites.clear();
  }
}
