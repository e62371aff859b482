import { ask } from '../dom/channel.ts';
import { standIn } from './stand-in.ts';

/** In the page's world. Many sign-in pages offer passkeys in their autofill and need none, which does not count. */
export function watchPasskeys(): void {
  const credentials = (globalThis as Partial<typeof globalThis>).CredentialsContainer?.prototype;
  standIn(credentials, 'get', ([options], _self, builtIn) => {
    if (options?.publicKey && options.mediation !== 'conditional') ask('passkey');
    return builtIn();
  });
}
