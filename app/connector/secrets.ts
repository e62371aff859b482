import { createHash, randomBytes } from 'node:crypto';

/** The prefix lets a person, or a scanner for leaked secrets, recognise it. */
export function newSecret(): string {
  return `perch_${randomBytes(32).toString('base64url')}`;
}

/** A secret has 256 random bits, so its hash needs no salt, and comparing hashes leaks nothing through timing. */
export function hashSecret(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}
