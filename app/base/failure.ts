import type { ErrorCode } from '#app/contract/errors.ts';

/** An error that the caller can act on: it has a stable code, and a message that says what to do next. */
export class Failure extends Error {
  readonly code: ErrorCode;
  /** Extra fields to include in the answer. */
  readonly details: Record<string, unknown>;
  /** The selector whose element was missing or unusable, if that is the cause. It is not part of the answer. */
  readonly selector: string | undefined;

  constructor(code: ErrorCode, message: string, details: Record<string, unknown> = {}, selector?: string) {
    super(message);
    this.code = code;
    this.details = details;
    this.selector = selector;
  }
}

/** Begins the app's last line in its log if it cannot start. On macOS, whoever started it gets no exit code. */
export const START_FAILED = 'Perch could not start';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const STORAGE_FAULTS: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the disk is read-only',
  EACCES: 'its folder is not writable',
  EPERM: 'its folder is not writable',
};

export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const fault = STORAGE_FAULTS[(error as NodeJS.ErrnoException | undefined)?.code ?? ''];
  return fault
    ? new Failure('storage_failed', `Perch could not save, because ${fault}. Mend that, then try again.`)
    : new Failure('internal_error', `Perch failed unexpectedly: ${messageOf(error)}. Try again.`);
}
