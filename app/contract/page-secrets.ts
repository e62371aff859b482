/** The password, code and card fields of a frame. */
import type { ElementId } from './page.ts';

export interface SecretsApi {
  /** Hides the frame's secrets from a screenshot, and gives the frames that it shows. */
  maskSecrets(): { id: ElementId; inView: boolean }[];
  /** Hides a frame whose own secrets could not be masked. */
  blankFrame(id: ElementId): void;
  /** Resolves once what was masked or blanked has been drawn so. */
  masksDrawn(): Promise<void>;
  unmaskSecrets(): void;
}

/** Called with a `SecretReport` as JSON, so that answers can be cleared of the secret. */
export const SECRET_FIELD_BINDING = 'perchSecretField';

export interface SecretReport {
  /** The field's name in a form, if it has one. */
  name: string;
  value: string;
  /** What the field held a key earlier. */
  replaces?: string;
  /** No ordinary text is likely to hold the value by chance, so it can be cut wherever it stands. */
  distinctive: boolean;
}

/** A shorter value says nothing about text that merely holds the same characters. */
export const SHORTEST_SECRET_CHARS = 3;

/** Finds a value as it is, or with any of its characters escaped for an address, for markup or for Markdown. */
export function spellingsOf(value: string): RegExp {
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

/** Called with a `FormEntry` as JSON. It is there only while the person has the page. */
export const SIGN_IN_BINDING = 'perchSignIn';
