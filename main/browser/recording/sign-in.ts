import { siteOf } from '#app/addresses/site.ts';

/** Whether the person is signing in, which is no part of their job. */
export class SignIn {
  /** The site at which the job last was. */
  #site: string;
  /** Those that have shown a sign-in form since then. */
  readonly #formSites = new Set<string>();

  constructor(url: string) {
    this.#site = siteOf(url);
  }

  get isUnderWay(): boolean {
    return this.#formSites.size > 0;
  }

  /** A provider's pages, such as "Stay signed in?", belong to the sign-in though they have no form for it. */
  isAtProvider(url: string): boolean {
    return siteOf(url) !== this.#site && this.#formSites.has(siteOf(url));
  }

  noteForm(url: string): void {
    this.#formSites.add(siteOf(url));
  }

  noteJob(url: string): void {
    this.#site = siteOf(url);
    this.#formSites.clear();
  }
}
