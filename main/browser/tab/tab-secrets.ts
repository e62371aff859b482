import { SECRET_FIELD_BINDING, SHORTEST_SECRET_CHARS, type SecretReport } from '../../../app/contract/page-secrets.ts';
import { CallSecrets, type SecretPlaces } from '../../../app/core/secrets.ts';
import { siteOf } from '../../../app/core/site.ts';
import type { Cdp } from './cdp.ts';

const MAX_VALUES = 100;

/**
 * What a tab's password, code and card fields have held, whoever put it there. It is kept in memory, and only while the
 * tab stays on the site: another site could list guesses, and see which one is cut.
 */
export class TabSecrets {
  readonly #places: SecretPlaces;
  /** Whether each is distinctive. */
  readonly #values = new Map<string, boolean>();
  #site = '';

  constructor(cdp: Cdp, places: SecretPlaces) {
    this.#places = places;
    const learn = (url: string): void => places.noteAddress(url, this.#values);
    cdp.on('Runtime.bindingCalled', ({ name, payload }) => {
      if (name === SECRET_FIELD_BINDING) this.#note(JSON.parse(payload) as SecretReport);
    });
    cdp.on('Network.requestWillBeSent', ({ request, type }) => {
      // A picture's or a script's address that equals a short secret does so by chance.
      if (type === 'Document' || type === 'XHR' || type === 'Fetch') learn(request.url + (request.urlFragment ?? ''));
    });
    cdp.on('Page.navigatedWithinDocument', ({ url }) => learn(url));
    cdp.on('Page.windowOpen', ({ url }) => learn(url));
    cdp.on('Page.frameNavigated', ({ frame }) => {
      learn(frame.url + (frame.urlFragment ?? ''));
      if (frame.parentId) return;
      const site = siteOf(frame.url);
      for (const [value, distinctive] of this.#values)
        if (!distinctive || site !== this.#site) this.#values.delete(value);
      this.#site = site;
    });
  }

  shareWith(call: CallSecrets): void {
    call.places = this.#places;
    call.add(this.#values);
  }

  cut(text: string): string {
    return this.#now().cut(text);
  }

  holds(value: string): boolean {
    return value.length >= SHORTEST_SECRET_CHARS && this.#values.has(value);
  }

  /** For text that is given in parts: a part of a secret could not be known in an answer. */
  cutFromText(text: string): string {
    return this.#now().cutFromText(text);
  }

  #now(): CallSecrets {
    const secrets = new CallSecrets();
    this.shareWith(secrets);
    return secrets;
  }

  #note({ name, value, replaces, distinctive }: SecretReport): void {
    this.#places.noteField(name);
    if (replaces) this.#values.delete(replaces);
    if (value) this.#values.set(value, distinctive || this.#values.get(value) === true);
    if (this.#values.size > MAX_VALUES) this.#values.delete(this.#values.keys().next().value as string);
  }
}
