import { count, quote } from '#app/base/text.ts';
import { damaged, unreadable, type FileText } from './content.ts';
import { extendForWorkbook } from './time-limit.ts';

/** Formats that are never plain text. When an export fails, sites often send their error page under such a name. */
const NEVER_TEXT = /\.(xlsx|xlsm|docx|pdf|zip)$/i;
const SIGNATURES = {
  zip: /^504b(0304|0506)/,
  /** Excel's old format, and any password-protected Office file. */
  compound: /^d0cf11e0/,
  picture: /^(89504e47|ffd8ff|474946383[79]61|52494646.{8}57454250)/,
};

/** The text of any file except a PDF. The format is detected from the bytes, not the name. */
export async function fileText(bytes: Buffer, name: string, charset?: string): Promise<FileText> {
  const head = bytes.toString('hex', 0, 12);
  if (SIGNATURES.picture.test(head)) throw unreadable('is a picture. web_screenshot with file shows it.');
  if (SIGNATURES.zip.test(head)) return zipText(bytes);
  if (SIGNATURES.compound.test(head)) return (await import('./workbook.ts')).compoundFileText(bytes);
  const { decode, encodingNamed } = await import('./text.ts');
  const { text, guessedEncoding } = await decode(bytes, encodingNamed(charset ?? ''));
  const isBinary = text.includes('\0') || hasManyControls(text.slice(0, 4000));
  if (NEVER_TEXT.test(name))
    throw damaged(
      text === ''
        ? 'it is empty'
        : isBinary
          ? 'it is not what its name says'
          : `it begins ${quote(text.slice(0, 200), 80)}`,
    );
  if (isBinary)
    throw unreadable(
      'is in a format that Perch cannot read. It reads text, CSV, JSON, PDF, xlsx, docx and zip; web_upload takes any file.',
    );
  const gaps = text === '' ? ['The file is empty.'] : [];
  if (guessedEncoding)
    gaps.push(
      `The file does not state its encoding. ${guessedEncoding} was guessed, so letters outside ASCII may be wrong.`,
    );
  const lost = text.length - text.replaceAll('\ufffd', '').length;
  if (lost > 0) gaps.push(`\ufffd stands for ${count(lost, 'character')} that could not be read.`);
  return { text, gaps };
}

/** Logs may hold a few control characters, such as colour escapes. */
function hasManyControls(text: string): boolean {
  // oxlint-disable-next-line no-control-regex
  return text.replace(/[^\x01-\x08\x0e-\x1a\x1c-\x1f]/g, '').length > text.length / 25;
}

async function zipText(bytes: Buffer): Promise<FileText> {
  const { Zip } = await import('./zip.ts');
  const zip = await Zip.open(bytes);
  const document = zip.find(/^word\/document\d*\.xml$/);
  if (!document && !zip.find(/^xl\/workbook\.(xml|bin)$/)) return zip.list();
  await zip.verify();
  if (document) return (await import('./word/text.ts')).wordText(zip, document);
  extendForWorkbook(zip.unpackedBytes);
  return (await import('./workbook.ts')).workbookText(bytes);
}
