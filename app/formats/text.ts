/** Decodes bytes as text, guessing the encoding if need be. */
import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';

/**
 * Encodings that spreadsheets and exporters write, by jschardet's names. In the second list, whole words are non-ASCII.
 */
const MIXED_WITH_ASCII = 'cp1252 cp1250 iso-8859-2 cp1254 cp1257 macroman cp932 big5'.split(' ');
const OUTSIDE_ASCII = 'cp1251 cp1253 cp1255 cp1256 cp874 euc-jp gb18030 cp949'.split(' ');
/** A few accents fit many code pages about equally, so another must score this many times higher than the usual one. */
const LEAD_OVER_USUAL = 1.5;
const SAMPLE_BYTES = 200_000;
/** Names that the WHATWG Encoding Standard lacks, with spaces and hyphens removed. */
const ALIASES: Record<string, string> = {
  macroman: 'macintosh',
  macosroman: 'macintosh',
  shiftjis: 'shift_jis',
  utf8bom: 'utf-8',
  utf8sig: 'utf-8',
  932: 'shift_jis',
  936: 'gbk',
  949: 'euc-kr',
  950: 'big5',
  65001: 'utf-8',
};

export interface Decoded {
  /** With `\n` line ends. */
  text: string;
  /** Set if the encoding had to be guessed: there was no byte order mark or declaration, and the text is not UTF-8. */
  guessedEncoding?: string;
}

/** The standard name for an encoding as a person might write it, such as `CP 1250` or `Shift-JIS`. */
export function encodingNamed(typed: string): string | undefined {
  const bare = typed.toLowerCase().replace(/[^a-z\d]/g, '');
  const page = bare.replace(/^(windows|win|cp|codepage)(?=\d)/, '');
  const hyphenated = bare.replace(/^(utf|euc|koi8|iso(?=\d))(8859|2022)?/, '$1-$2-').replace('--', '-');
  const name = [typed, Object.hasOwn(ALIASES, page) ? ALIASES[page] : bare, hyphenated, `windows-${page}`]
    .map((label) => normalizeEncoding(label ?? ''))
    .find(Boolean);
  return name && name !== 'replacement' && name !== 'x-user-defined' ? name : undefined;
}

/** `declared` is a standard name. Valid non-ASCII UTF-8 overrides it, since servers declare Latin-1 by default. */
export async function decode(bytes: Uint8Array, declared?: string): Promise<Decoded> {
  const known = getBOMEncoding(bytes) ?? (isUtf8(bytes) && !(declared && isAscii(bytes)) ? 'utf-8' : declared);
  const encoding = known ?? (await guess(bytes));
  return {
    text: legacyHookDecode(bytes, encoding).replace(/\r\n?/g, '\n'),
    ...(!known && { guessedEncoding: encoding }),
  };
}

async function guess(bytes: Uint8Array): Promise<string> {
  // Pure ASCII lines carry no information, and would outweigh the few that do.
  const whole = Buffer.from(bytes).toString('latin1');
  const lines = whole.split(/[\r\n]/).filter((line) => /[\x80-\xff]/.test(line));
  const sample = Buffer.from(`${lines.join('\n')}\n`, 'latin1').subarray(0, SAMPLE_BYTES);
  // Accept mostly valid UTF-8 here, since the detector rejects it at the first bad byte.
  const accents = sample.toString().replace(/\p{ASCII}/gu, '');
  if (accents.replaceAll('\ufffd', '').length * 2 >= accents.length) return 'utf-8';
  const detectEncodings = MIXED_WITH_ASCII.concat(/[\x80-\xff]{3}/.test(whole) ? OUTSIDE_ASCII : []);
  const fits = (await import('jschardet')).detectAll(sample, { detectEncodings, minimumThreshold: 0 });
  // Only Excel's "Macintosh" CSV has no line feeds.
  const usual = whole.includes('\r') && !whole.includes('\n') ? 'MacRoman' : 'Windows-1252';
  const toBeat = (fits.find(({ encoding }) => encoding === usual)?.confidence ?? 0) * LEAD_OVER_USUAL;
  return encodingNamed(fits.find(({ confidence }) => confidence > toBeat)?.encoding ?? usual) ?? 'windows-1252';
}
