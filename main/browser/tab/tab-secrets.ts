import { EventEmitter } from 'node:events';
import { SECRET_FIELD_BINDING, SHORTEST_SECRET_CHARS, type SecretReport } from '#app/contract/page-secrets.ts';
import { CallSecrets, type SecretUrlParts } from '#app/secrets/call-secrets.ts';
import { siteOf } from '#app/addresses/site.ts';
import type { Cdp } from './cdp.ts';

const MAX_VALUES = 100;

/**
 * The values that a tab's password, code and card fields have held, so that answers can leave them out. They are kept
 * in memory, and only while the tab stays on the site: another site could show guesses and see which is removed.
 */
export class TabSecrets extends EventEmitter<{ password: [] }> {
  /** The person has typed a secret into this document, which may keep it in a variable after the field is gone. */
  holdsUserSecret = false;
  /** A caller's script has run in the document, or in one that can reach it. */
  scripted = false;
  readonly #isShown: () => boolean;
  /** The values that the person typed, which a later page of the site may fill in again. */
  readonly #persons = new Set<string>();
  readonly #places: SecretUrlParts;
  /** Each value, and whether it is distinctive: unlikely to occur in a page by chance. */
  readonly #values = new Map<string, boolean>();
  #filled = false;
  #site = '';

  constructor(cdp: Cdp, places: SecretUrlParts, isShown: () => boolean) {
    super();
    this.#isShown = isShown;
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
      if (frame.id === cdp.targetId) this.holdsUserSecret = this.scripted = this.#filled = false;
      for (const [value, distinctive] of this.#values)
        if (!distinctive || site !== this.#site) this.#values.delete(value);
      this.#site = site;
    });
  }

  /** Another app takes the tab over. What the first one typed is now guarded like the person's own secrets. */
  changeHands(): void {
    this.holdsUserSecret ||= this.#filled;
  }

  /** Copies another tab's secrets, which the same site may show in this one. */
  learnFrom(other: TabSecrets): void {
    for (const [value, distinctive] of other.#site === this.#site ? other.#values : [])
      if (distinctive) this.#values.set(value, true);
  }

  shareWith(call: CallSecrets): void {
    call.places = this.#places;
    call.add(this.#values);
  }

  redact(text: string): string {
    return this.#now().redact(text);
  }

  holds(value: string): boolean {
    return value.length >= SHORTEST_SECRET_CHARS && this.#values.has(value);
  }

  /** For text that will be split into parts. Half a secret could not be recognised afterwards. */
  redactText(text: string): string {
    return this.#now().redactText(text);
  }

  #now(): CallSecrets {
    const secrets = new CallSecrets();
    this.shareWith(secrets);
    return secrets;
  }

  #noteWhose(value: string, replaces: string | undefined, distinctive: boolean): void {
    this.#filled = true;
    if (this.#isShown()) {
      this.#persons.delete(replaces ?? '');
      if (this.#persons.size < MAX_VALUES) this.#persons.add(value);
      // Codes and cards are digits.
      if (distinctive && /\p{L}/u.test(value)) this.emit('password');
    }
    this.holdsUserSecret ||= this.#isShown() || this.#persons.has(value);
  }

  #note({ name, value, replaces, distinctive }: SecretReport): void {
    this.#places.noteField(name);
    if (value) this.#noteWhose(value, replaces, distinctive);
    if (replaces) this.#values.delete(replaces);
    if (value) this.#values.set(value, distinctive || this.#values.get(value) === true);
    if (this.#values.size > MAX_VALUES) this.#values.delete(this.#values.keys().next().value as string);
  }
}
