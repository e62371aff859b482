import { safeStorage } from 'electron';

/** The calls that Electron 41 has. Later versions deprecate them for asynchronous ones, and then drop them. */
interface Blocking {
  isEncryptionAvailable(): boolean;
  encryptString(text: string): Buffer;
  decryptString(encrypted: Buffer): string;
}

interface Waiting {
  isAsyncEncryptionAvailable(): Promise<boolean>;
  encryptStringAsync(text: string): Promise<Buffer>;
  decryptStringAsync(encrypted: Buffer): Promise<{ result: string }>;
}

const storage = safeStorage as unknown as Blocking | Waiting;

export async function canEncrypt(): Promise<boolean> {
  // With no keyring, Chromium on Linux would encrypt with a key that everyone knows.
  if (process.platform === 'linux' && safeStorage.getSelectedStorageBackend() === 'basic_text') return false;
  return 'encryptStringAsync' in storage ? storage.isAsyncEncryptionAvailable() : storage.isEncryptionAvailable();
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
