import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

export const DEFAULT_SESSION = 'default';

const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@-]{0,63}$/u;

/** Validates a name and returns it as it is displayed. To compare names, use `sessionKey`. */
export function parseSessionName(typed: string): string {
  return parseName(typed, 'session');
}

export function parseName(typed: string, of: 'session' | 'recipe'): string {
  const name = typed.trim().normalize('NFC');
  if (NAME.test(name)) return name;
  throw new Failure(
    'invalid_arguments',
    `${quote(typed, 70)} is not a ${of} name. Use 1 to 64 letters, digits, spaces or ._-@, starting with a letter or digit.`,
  );
}
