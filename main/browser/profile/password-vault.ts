/** The sign-ins that the person has asked a session to remember. What they typed is on disk only as ciphertext. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import * as z from 'zod';
import { formEntrySchema } from '#app/contract/page-sign-in.ts';
import { SIGN_IN_STOPS, type RememberedView } from '#app/contract/sessions.ts';
import { Failure } from '#app/base/failure.ts';
import { siteOf } from '#app/addresses/site.ts';
import { StoredFile } from '#app/store/stored-file.ts';
import { canEncrypt, decrypt, encrypt } from './keychain.ts';

const FILE = 'passwords.json';

const signInSchema = z.object({
  steps: z.array(formEntrySchema),
  /** The origins that the person's own sign-in wrote to. */
  sentTo: z.array(z.string()),
  /** The form's page and the one on which they ended, if those differ. */
  pages: z.object({ form: z.string(), landing: z.string() }).optional(),
});

const rememberedSchema = z.object({
  /** Of the app. A wall counts only on the way to one of these, and the first names the entry. */
  origins: z.tuple([z.string()], z.string()),
  /** Where the sign-in's pages are, the password's last. */
  forms: z.array(z.string()).min(1),
  saved_at: z.string(),
  used_at: z.string().optional(),
  stopped: z.enum(SIGN_IN_STOPS).optional(),
  data: z.string(),
});

export type SignIn = z.infer<typeof signInSchema>;
export type Remembered = z.infer<typeof rememberedSchema>;

export class PasswordVault {
  readonly #path: string;
  readonly #file: StoredFile<{ sign_ins: Remembered[] }>;
  readonly #changed: () => void;

  constructor(folder: string, notify: (notice: string) => void, changed: () => void) {
    const path = join(folder, FILE);
    const write = (value: object): void => writeFileSync(path, JSON.stringify(value), { mode: 0o600, timeout: 0 });
    this.#path = path;
    this.#changed = changed;
    this.#file = new StoredFile({ folder, notify, open: () => ({ path, write }) }, FILE, {
      version: 1,
      parse: (content) => z.object({ sign_ins: z.array(rememberedSchema).default([]) }).parse(content),
      // A password whose attempts are not known must not be tried.
      recover: () => ({ sign_ins: [] }),
      advice: 'Perch signs in by itself nowhere in this session, until you sign in and tick that again.',
    });
  }

  get all(): Remembered[] {
    return this.#file.value.sign_ins;
  }

  get views(): RememberedView[] {
    return this.all.map(({ origins: [origin], forms, saved_at, used_at, stopped }) => ({
      origin,
      typed_at: forms.at(-1) ?? origin,
      saved_at,
      used_at,
      stopped,
    }));
  }

  at(url: string): Remembered | undefined {
    const origin = URL.parse(url)?.origin ?? '';
    return (
      this.all.find(({ origins }) => origins[0] === origin) ?? this.all.find(({ origins }) => origins.includes(origin))
    );
  }

  /** Undefined if the keyring does not give its key. */
  async open({ data }: Remembered): Promise<SignIn | undefined> {
    try {
      return (await canEncrypt()) ? signInSchema.parse(JSON.parse(await decrypt(data))) : undefined;
    } catch {
      return undefined;
    }
  }

  async remember(origins: Remembered['origins'], signIn: SignIn): Promise<void> {
    if (!(await canEncrypt())) throw new Failure('storage_failed', 'There is no keyring to encrypt a password with.');
    const forms = signIn.steps.map(({ origin }) => origin);
    const entry = { origins, forms, saved_at: new Date().toISOString(), data: await encrypt(JSON.stringify(signIn)) };
    this.#save([...this.all.filter((each) => each.origins[0] !== origins[0]), entry]);
  }

  /** Whether it has been neither forgotten nor replaced. */
  holds({ data }: Remembered): boolean {
    return this.all.some((each) => each.data === data);
  }

  /** Returns once the change is on disk, and throws if it is not. */
  mark({ data }: Remembered, change: Pick<Remembered, 'stopped' | 'used_at'>): void {
    this.#save(this.all.map((each) => (each.data === data ? { ...each, ...change } : each)));
  }

  forget(origin: string): void {
    this.#save(this.all.filter(({ origins }) => origins[0] !== origin));
  }

  /** Those for the site, and those that were typed at it. */
  forgetSite(site: string): void {
    const isOfSite = ({ origins, forms }: Remembered): boolean => [...origins, ...forms].map(siteOf).includes(site);
    this.#save(this.all.filter((each) => !isOfSite(each)));
  }

  #save(signIns: Remembered[]): void {
    if (signIns.length === 0 && !existsSync(this.#path)) return;
    this.#file.save({ sign_ins: signIns });
    if (signIns.length === 0) rmSync(this.#path);
    this.#changed();
  }
}
