/** Encrypts with the key that the macOS Keychain, or a Linux keyring, holds for Perch. */
import { app, safeStorage } from 'electron';

/** Electron 41's API. Later versions deprecate it for the asynchronous one, and then drop it. */
interface SyncSafeStorage {
  encryptString(text: string): Buffer;
  decryptString(encrypted: Buffer): string;
}

interface AsyncSafeStorage {
  encryptStringAsync(text: string): Promise<Buffer>;
  decryptStringAsync(encrypted: Buffer): Promise<{ result: string }>;
}

const storage = safeStorage as unknown as SyncSafeStorage | AsyncSafeStorage;

type KeyState = 'pending' | 'available' | 'missing';

let state: KeyState = 'pending';
let availability: Promise<boolean> | undefined;

/** `pending` until the user has answered the system's prompt, which Chromium shows once per run. */
export function keyState(): KeyState {
  return state;
}

/** Tests by encrypting, because `isAsyncEncryptionAvailable` is true even after the user has refused the prompt. */
export function canEncrypt(): Promise<boolean> {
  return (availability ??= app.whenReady().then(async () => {
    const sample = await encrypt('sample').catch(() => undefined);
    // With no keyring, Chromium on Linux falls back to a publicly known key, and prefixes the result with v10.
    const isSafe = sample !== undefined && !(process.platform === 'linux' && atob(sample).startsWith('v10'));
    state = isSafe ? 'available' : 'missing';
    return isSafe;
  }));
}

export async function encrypt(text: string): Promise<string> {
  return (
    'encryptStringAsync' in storage ? await storage.encryptStringAsync(text) : storage.encryptString(text)
  ).toString('base64');
}

export async function decrypt(base64: string): Promise<string> {
  const bytes = Buffer.from(base64, 'base64');
  return 'encryptStringAsync' in storage
    ? (await storage.decryptStringAsync(bytes)).result
    : storage.decryptString(bytes);
}
