/** A PDF as text. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getDocumentProxy } from 'unpdf';
import { Lines, LOCKED, type FileText } from '../content.ts';
import { annotationText, type Annotation } from './annotations.ts';
import { Layout } from './layout.ts';
import type { Piece } from './lines.ts';

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>['getPage']>>;

/** A page with fewer characters may be a scan that has only a stamp or a page number as text. */
const LITTLE_TEXT = 200;
const FIELD_SIZE = 10;
const MAX_PAGES_NAMED = 10;

/** Loads pdf.js's character maps, without which the text of a CJK font that only names its encoding is lost. */
class CharacterMaps {
  async fetch({ kind, filename }: { kind: string; filename: string }): Promise<Uint8Array> {
    if (kind !== 'cMapUrl') throw new Error('Text needs no fonts');
    return new Uint8Array(await readFile(join(import.meta.dirname, '../cmaps', filename)));
  }
}

/** Reads at least one page, and starts no other after `deadline`, which is a `performance.now()` time. */
export async function pdfText(bytes: Buffer, firstPage = 1, deadline = Infinity, isSaved = true): Promise<FileText> {
  const hasLargePictures = mayHoldScans(bytes);
  const options = { BinaryDataFactory: CharacterMaps, useWorkerFetch: false, cMapPacked: true, verbosity: 0 };
  const pdf = await getDocumentProxy(new Uint8Array(bytes), options).catch((error: Error) => {
    throw error.name === 'PasswordException' ? LOCKED : error;
  });
  const [lines, layout, gaps] = [new Lines(), new Layout(), [] as string[]];
  const [scans, garbled] = [[] as number[], [] as number[]];
  let number = firstPage;
  for (; number <= pdf.numPages && (number === firstPage || performance.now() < deadline); number++) {
    const page = await pdf.getPage(number);
    const text = (await piecesOf(page)).flatMap((pieces) => layout.linesOf(pieces)).join('\n');
    page.cleanup();
    if (text.length < (hasLargePictures ? LITTLE_TEXT : 1)) scans.push(number);
    // oxlint-disable-next-line no-control-regex
    if ((text.match(/[\0-\x08\x0e-\x1f\ufffd\p{Co}]/gu)?.length ?? 0) > text.length / 10) garbled.push(number);
    lines.add(pdf.numPages > 1 ? `[page ${number}]\n${text}` : text);
  }
  const hint = `${isSaved ? '' : 'After web_save, '}web_screenshot with file and page shows a page`;
  if (scans.length > 0) gaps.push(`There is little or no text on ${pagesNamed(scans)}, as in a scan. ${hint}.`);
  if (garbled.length > 0) gaps.push(`The fonts of ${pagesNamed(garbled)} do not say which letters they draw. ${hint}.`);
  const { IsXFAPresent } = (await pdf.getMetadata()).info as { IsXFAPresent?: boolean };
  if (IsXFAPresent) gaps.push('This is an XFA form. Values that only Adobe Reader shows are left out.');
  return {
    text: String(lines),
    gaps,
    ...(number <= pdf.numPages && { rest: { firstPage: number, pages: pdf.numPages } }),
  };
}

/**
 * Looks for a tall image in the raw bytes, where its size is never compressed. Asking pdf.js would decode the image.
 */
function mayHoldScans(bytes: Buffer): boolean {
  return /\/Height\s+([5-9]\d\d|\d{4,})\b/.test(bytes.toString('latin1'));
}

function pagesNamed(numbers: number[]): string {
  const more = numbers.length > MAX_PAGES_NAMED ? ` and ${numbers.length - MAX_PAGES_NAMED} more` : '';
  return `${numbers.length > 1 ? 'pages' : 'page'} ${numbers.slice(0, MAX_PAGES_NAMED).join(', ')}${more}`;
}

/**
 * The page's pieces grouped by text angle, the largest group first, so that margin notes and watermarks stay out of
 * rows.
 */
async function piecesOf(page: Page): Promise<Piece[][]> {
  const byAngle = new Map<number, Piece[]>();
  const { items, styles } = await page.getTextContent();
  for (const [order, item] of items.entries()) {
    if (!('str' in item) || item.str.trim() === '') continue;
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform as number[];
    const isVertical = item.dir === 'ttb';
    // Rounded to 15°, since OCR text in a scan is seldom exactly level.
    const angle = (Math.round((Math.atan2(b, a) * 180) / Math.PI / 15) * 15 + (isVertical ? 270 : 360)) % 360;
    const [left, baseline] = rotated(x, y, angle);
    const size = Math.abs(a * d - b * c) / Math.hypot(a, b) || 1;
    const right = left + Math.abs(isVertical ? item.height : item.width);
    const isMonospaced = styles[item.fontName]?.fontFamily === 'monospace';
    if (!byAngle.has(angle)) byAngle.set(angle, []);
    byAngle.get(angle)?.push({ text: item.str.trim(), left, right, baseline, size, order, isMonospaced });
  }
  const chars = (pieces: Piece[]): number => pieces.reduce((sum, { text }) => sum + text.length, 0);
  const [[angle, main] = [page.rotate, []], ...others] = [...byAngle].sort(
    ([, one], [, other]) => chars(other) - chars(one),
  );
  for (const annotation of (await page.getAnnotations()) as Annotation[]) {
    const text = annotationText(annotation);
    if (text) main.push({ text, order: (main.at(-1)?.order ?? 0) + 1, ...boxOf(annotation.rect, angle) });
  }
  return [main, ...others.map(([, pieces]) => pieces)];
}

/** Converts a point to distances along and below text that runs at this angle. */
function rotated(x: number, y: number, degrees: number): [along: number, down: number] {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [x * cos + y * sin, x * sin - y * cos];
}

function boxOf([x1 = 0, y1 = 0, x2 = 0, y2 = 0]: number[], angle: number): Omit<Piece, 'text' | 'order'> {
  const [one, other] = [rotated(x1, y1, angle), rotated(x2, y2, angle)];
  const [top, bottom] = [Math.min(one[1], other[1]), Math.max(one[1], other[1])];
  return {
    left: Math.min(one[0], other[0]),
    right: Math.max(one[0], other[0]),
    baseline: top + Math.min((bottom - top) / 2, FIELD_SIZE * 1.5) + FIELD_SIZE / 3,
    size: FIELD_SIZE,
    box: { top, bottom },
  };
}
