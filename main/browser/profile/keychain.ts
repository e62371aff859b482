import { app, safeStorage } from 'electron';

/** The calls that Electron 41 has. Later versions deprecate them for asynchronous ones, and then drop them. */
interface Blocking {
  encryptString(text: string): Buffer;
  decryptString(encrypted: Buffer): string;
}

interface Waiting {
  encryptStringAsync(text: string): Promise<Buffer>;
  decryptStringAsync(encrypted: Buffer): Promise<{ result: string }>;
}

const storage = safeStorage as unknown as Blocking | Waiting;

export type KeyState = 'awaited' | 'there' | 'missing';

let state: KeyState = 'awaited';
let asked: Promise<boolean> | undefined;

/** `awaited` until the person has answered the system's prompt. Chromium asks once in a run. */
export function keyState(): KeyState {
  return state;
}

/** Tried, not asked: `isAsyncEncryptionAvailable` says yes even after the person has refused the prompt. */
export function canEncrypt(): Promise<boolean> {
  return (asked ??= app.whenReady().then(async () => {
    const sample = await encrypt('sample').catch(() => undefined);
    // With no keyring, Chromium on Linux falls back on a key that everyone knows, and marks the result v10.
    const isSafe = sample !== undefined && !(process.platform === 'linux' && atob(sample).startsWith('v10'));
    state = isSafe ? 'there' : 'missing';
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
