/** The password, code and card fields of a frame. */
import type { ElementId } from './page.ts';

export interface SecretsApi {
  /** Masks the frame's secrets for a screenshot, and returns its visible child frames. */
  maskSecrets(): { id: ElementId; inView: boolean }[];
  /** Hides a frame whose own secrets could not be masked. */
  blankFrame(id: ElementId): void;
  /** Resolves once the masking has been rendered. */
  masksDrawn(): Promise<void>;
  unmaskSecrets(): void;
}

/** Called with a `SecretReport` as JSON, so that the secret can be redacted from answers. */
export const SECRET_FIELD_BINDING = 'perchSecretField';

export interface SecretReport {
  /** The field's name in a form, if it has one. */
  name: string;
  value: string;
  /** The field's value before the last keystroke. */
  replaces?: string;
  /** The value is unlikely to occur in ordinary text, so it can be redacted wherever it appears. */
  distinctive: boolean;
}

/** A shorter value would match unrelated text too often. */
export const SHORTEST_SECRET_CHARS = 3;

/** A pattern for a value, with any of its characters optionally escaped for a URL, HTML or Markdown. */
export function encodingsPattern(value: string): RegExp {
  if (/^[\d -]+$/.test(value)) return new RegExp(Array.from(value.replace(/\D/g, '')).join('(?:[ +-]|%20)?'), 'g');
  const spellings = Array.from(value.toWellFormed(), (character) => {
    if (/[a-z\d]/i.test(character)) return character;
    const bytes = Array.from(new TextEncoder().encode(character), (byte) => byte.toString(16).padStart(2, '0'));
    const escaped = bytes.map(
      (hex) => `%(?:25)*${hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`)}`,
    );
    const literal = `\\\\?\\u{${character.codePointAt(0)?.toString(16)}}`;
    return `(?:${[escaped.join(''), ...(OTHER_SPELLINGS[character] ?? []), literal].join('|')})`;
  });
  return new RegExp(spellings.join(''), 'gu');
}

const OTHER_SPELLINGS: Record<string, string[]> = {
  ' ': ['\\+', '%(?:25)*2[bB]'],
  '&': ['&amp;'],
  '"': ['&quot;'],
  '<': ['&lt;'],
  '>': ['&gt;'],
};

/** Called with a `FormEntry` as JSON. The binding exists only while the user is in control of the page. */
export const SIGN_IN_BINDING = 'perchSignIn';
