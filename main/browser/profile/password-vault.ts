/** Stores the sign-ins that the user asked a session to remember. What they typed is on disk only as ciphertext. */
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
  /** The origins to which the user's own sign-in sent data. */
  sentTo: z.array(z.string()),
  /** The form's page and the page where the sign-in ended, if they differ. */
  pages: z.object({ form: z.string(), landing: z.string() }).optional(),
});

const rememberedSchema = z.object({
  /** The app's origins. The password is used only when opening one of these. The first identifies the entry. */
  origins: z.tuple([z.string()], z.string()),
  /** The origin of each step's page. The password's is last. */
  forms: z.array(z.string()).min(1),
  saved_at: z.string(),
  used_at: z.string().optional(),
  stopped: z.enum(SIGN_IN_STOPS).optional(),
  data: z.string(),
});

export type SignIn = z.infer<typeof signInSchema>;
export type SavedSignIn = z.infer<typeof rememberedSchema>;

export class PasswordVault {
  readonly #path: string;
  readonly #file: StoredFile<{ sign_ins: SavedSignIn[] }>;
  readonly #changed: () => void;

  constructor(folder: string, notify: (notice: string) => void, changed: () => void) {
    const path = join(folder, FILE);
    const write = (value: object): void => writeFileSync(path, JSON.stringify(value), { mode: 0o600, timeout: 0 });
    this.#path = path;
    this.#changed = changed;
    this.#file = new StoredFile({ folder, notify, open: () => ({ path, write }) }, FILE, {
      version: 1,
      parse: (content) => z.object({ sign_ins: z.array(rememberedSchema).default([]) }).parse(content),
      // A damaged file loses the record of failed attempts, so none of its passwords may be tried.
      recover: () => ({ sign_ins: [] }),
      advice: 'Perch signs in by itself nowhere in this session, until you sign in and tick that again.',
    });
  }

  get all(): SavedSignIn[] {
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

  at(url: string): SavedSignIn | undefined {
    const origin = URL.parse(url)?.origin ?? '';
    return (
      this.all.find(({ origins }) => origins[0] === origin) ?? this.all.find(({ origins }) => origins.includes(origin))
    );
  }

  /** Decrypts an entry. Undefined if the keyring's key is unavailable. */
  async open({ data }: SavedSignIn): Promise<SignIn | undefined> {
    try {
      return (await canEncrypt()) ? signInSchema.parse(JSON.parse(await decrypt(data))) : undefined;
    } catch {
      return undefined;
    }
  }

  async remember(origins: SavedSignIn['origins'], signIn: SignIn): Promise<void> {
    if (!(await canEncrypt())) throw new Failure('storage_failed', 'There is no keyring to encrypt a password with.');
    const forms = signIn.steps.map(({ origin }) => origin);
    const entry = { origins, forms, saved_at: new Date().toISOString(), data: await encrypt(JSON.stringify(signIn)) };
    this.#save([...this.all.filter((each) => each.origins[0] !== origins[0]), entry]);
  }

  /** Whether the entry is still stored: neither forgotten nor replaced. */
  holds({ data }: SavedSignIn): boolean {
    return this.all.some((each) => each.data === data);
  }

  /** Returns once the change is on disk, and throws if it is not. */
  mark({ data }: SavedSignIn, change: Pick<SavedSignIn, 'stopped' | 'used_at'>): void {
    this.#save(this.all.map((each) => (each.data === data ? { ...each, ...change } : each)));
  }

  forget(origin: string): void {
    this.#save(this.all.filter(({ origins }) => origins[0] !== origin));
  }

  /** Forgets the sign-ins for the site's apps, and those whose forms are on the site. */
  forgetSite(site: string): void {
    const isOfSite = ({ origins, forms }: SavedSignIn): boolean => [...origins, ...forms].map(siteOf).includes(site);
    this.#save(this.all.filter((each) => !isOfSite(each)));
  }

  #save(signIns: SavedSignIn[]): void {
    if (signIns.length === 0 && !existsSync(this.#path)) return;
    this.#file.save({ sign_ins: signIns });
    if (signIns.length === 0) rmSync(this.#path);
    this.#changed();
  }
}
