/** Parses the body of a request or a WebSocket message into names and values. */
import type { Fact } from '#app/contract/confirmations.ts';
import { ignore } from '#app/base/async.ts';

const MAX_PARSED_BYTES = 16 * 2 ** 20;
const MAX_FIELDS = 2000;
/** The placeholder put in a body for a part that was not read, so that the multipart form around it still parses. */
const UNREAD = /^perch-unread-bytes:(\d*)$/;

/** A piece of a body. For a file that the browser streams from disk, at most the size is known. */
export type BodyPart = Uint8Array | { bytes?: number };

export interface Content {
  fields: Fact[];
  /** Set if the body is JSON. */
  json?: unknown;
}

function sizeInWords(bytes: number | undefined): string {
  return bytes === undefined ? 'size unknown' : `${bytes.toLocaleString('en')} bytes`;
}

function flatten(value: unknown, name: string, fields: Fact[]): Fact[] {
  if (fields.length >= MAX_FIELDS) return fields;
  const entries = typeof value === 'object' && value !== null && name.length < 200 ? Object.entries(value) : [];
  if (entries.length === 0) fields.push({ name, value: typeof value === 'string' ? value : JSON.stringify(value) });
  for (const [key, each] of entries) flatten(each, name ? `${name}.${key}` : key, fields);
  return fields;
}

/** Ignores the content type, because pages often send JSON as plain text to avoid a CORS preflight. */
function jsonContent(text: string): Content | undefined {
  try {
    const json: unknown = /^\s*[[{]/.test(text) ? JSON.parse(text) : undefined;
    return json === undefined ? undefined : { json, fields: flatten(json, '', []) };
  } catch {
    return undefined;
  }
}

function opaqueContent(type: string, bytes: number | undefined, text: string): Content {
  const fields = [{ name: 'Content', value: `${type}, ${sizeInWords(bytes)}` }];
  return { fields: text ? [...fields, { name: 'Text', value: text }] : fields };
}

/** Some protocols put a number before their JSON, and binary messages often contain fragments of JSON. */
export function messageContent(text: string, bytes: number): Content {
  const whole = jsonContent(text.replace(/^\d+/, ''));
  if (whole) return whole;
  const pairs = [...text.matchAll(/"([\w-]{1,40})":("(?:\\.|[^"\\])+")/g)].slice(0, MAX_FIELDS);
  const fields = pairs.flatMap(([, name = '', value]) => jsonContent(`{"${name}":${value}}`)?.fields ?? []);
  if (fields.length > 0) return { fields };
  return opaqueContent('a message', bytes, text.replace(/(?![\n\r])[\p{Cc}\ufffd]+/gu, ' '));
}

async function fieldOf([name, value]: [string, FormDataEntryValue]): Promise<Fact> {
  if (typeof value === 'string') return { name, value };
  const [isUnread, bytes] = UNREAD.exec(await value.slice(0, 40).text()) ?? [];
  const size = sizeInWords(isUnread ? (bytes ? Number(bytes) : undefined) : value.size);
  return { name, value: value.name ? `${value.name} (${size})` : '' };
}

export async function contentOf(parts: BodyPart[], type: string): Promise<Content> {
  if (parts.length === 0) return { fields: [] };
  const isRead = (part: BodyPart): part is Uint8Array => part instanceof Uint8Array && part.length <= MAX_PARSED_BYTES;
  const sizeOf = (part: BodyPart): number | undefined => (part instanceof Uint8Array ? part.length : part.bytes);
  const body = Buffer.concat(
    parts.map((part) => (isRead(part) ? part : Buffer.from(`perch-unread-bytes:${sizeOf(part) ?? ''}`))),
  );
  const isWhole = parts.every(isRead);
  const json = isWhole && jsonContent(body.toString());
  if (json) return json;
  const form = await new Response(body, { headers: { 'content-type': type } }).formData().catch(ignore);
  if (form && (isWhole || /multipart/i.test(type)))
    return { fields: await Promise.all([...form].slice(0, MAX_FIELDS).map(fieldOf)) };
  const bytes = parts.reduce((sum, part) => sum + (sizeOf(part) ?? NaN), 0);
  const text = isWhole && /^text\/|xml/i.test(type) ? body.toString() : '';
  return opaqueContent(type.split(';')[0] || 'no type', Number.isNaN(bytes) ? undefined : bytes, text);
}
