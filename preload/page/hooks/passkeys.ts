import { ask } from '../dom/channel.ts';
import { replaceBuiltIn } from './replace-built-in.ts';

/**
 * Reports passkey requests. Conditional ones are ignored: many sign-in pages offer passkeys in autofill but need none.
 */
export function watchPasskeys(): void {
  const credentials = (globalThis as Partial<typeof globalThis>).CredentialsContainer?.prototype;
  replaceBuiltIn(credentials, 'get', ([options], _self, builtIn) => {
    if (options?.publicKey && options.mediation !== 'conditional') ask('passkey');
    return builtIn();
  });
}
