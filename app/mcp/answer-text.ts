/** Writes an answer as lines of text, with Perch's own statements kept apart from untrusted page content. */
import { quote } from '#app/base/text.ts';
import { toolNamed } from '#app/tools/index.ts';
import { pageWordsOf, type Tool } from '#app/tools/tool.ts';

export type Fields = Record<string, unknown>;

interface AnswerText {
  facts: string[];
  page: string[];
  /** The fields that hold a page's words. */
  untrusted: string[];
}

/** Fields whose text comes from the page, in any tool's answer and at any depth. */
const PAGE_CHOSEN = /(?:^|\.)(?:title|changes|copied|dialog\.message|download\.(?:name|path))$/;
/** Perch's own sentences, which may quote a page between “ and ”. */
const SENTENCES = /(?:^|\.)(?:message|reason|notes)$/;

export function textOf(tool: Tool | undefined, answer: Fields, sent: Fields): AnswerText {
  const own = pageWordsOf(tool);
  const text: AnswerText = { facts: [], page: [], untrusted: [] };
  const last: string[] = [];
  for (const [key, value] of Object.entries(answer)) {
    const before = text.page.length + last.length;
    const words = own.find(([name]) => name === key)?.[1];
    if (words) last.push(...words.lines(value));
    else if (tool?.runsSteps && key === 'results') {
      (value as Fields[]).forEach(({ tool: name, ...step }, index) => {
        const heading = `step ${index + 1} ${inline(name)}`;
        // The batch's own message repeats that of the step that stopped it.
        if (typeof step.message === 'string' && String(answer.message).includes(step.message)) delete step.message;
        const { facts, page } = textOf(toolNamed(name), step, sent);
        if (!sent.brief || facts.join() !== 'ok: true') text.facts.push(`${heading}: ${facts.join(', ')}`);
        if (page.length > 0) last.push(`${heading}:`, ...page);
      });
    } else if (key === 'writes') text.facts.push(`writes: ${(value as Fields[]).map(writeInBrief).join(', ')}`);
    else if (key === 'navigation' && (value as Fields).within_page)
      text.facts.push(...factLines(key, extractPageText({ url: (value as Fields).url }, key, text.page, sent)));
    else if (key === 'candidates') last.push(...factLines(key, value));
    else if (key !== 'title' || !isAddressOnly(answer))
      text.facts.push(...factLines(key, extractPageText(value, key, text.page, sent)));
    if (text.page.length + last.length > before) text.untrusted.push(key);
  }
  return { ...text, page: [...text.page, ...last] };
}

function writeInBrief({ method, path, state, status }: Fields): string {
  return [method, path, status ?? state].map(inline).join(' ');
}

/** An untitled page has its address as its title, which would only repeat `url`. */
function isAddressOnly({ url, title }: Fields): boolean {
  return title === url || `http://${title as string}` === url || `http://${title as string}/` === url;
}

/** Returns the value without page content, which it moves to `page`, labelled with its path in the answer. */
function extractPageText(value: unknown, path: string, page: string[], sent: Fields): unknown {
  if (Array.isArray(value))
    return value.map((each: unknown) => {
      const { tab } = Object(each) as { tab?: string };
      return extractPageText(each, tab ? `${path}.${tab}` : path, page, sent);
    });
  if (typeof value === 'object' && value !== null)
    return Object.fromEntries(
      Object.entries(value)
        .filter(([key]) => key !== 'title' || !isAddressOnly(value as Fields))
        .map(([key, each]) => [key, extractPageText(each, `${path}.${key}`, page, sent)]),
    );
  if (typeof value !== 'string') return value;
  if (PAGE_CHOSEN.test(path)) {
    if (value) page.push(path === 'changes' ? value : `${path}: ${path.endsWith('path') ? value : inline(value)}`);
    return undefined;
  }
  // Only a page's own kinds of address, such as data: and about:, can hold a space.
  if (/(?:url|redirects)$/.test(path)) return value.replace(/\s/g, encodeURIComponent);
  const kept = SENTENCES.test(path) ? withoutPageQuotes(value, sent) : value;
  // The text after the last quotation is in `kept` already.
  if (kept !== value) page.push(`${path}: ${inline(value.replace(/(?<=”\.) [^“”]*$/, ''))}`);
  return kept;
}

/** Replaces the page's quotations, from the first to the last, with “…”. Quotations of the caller's input stay. */
function withoutPageQuotes(sentence: string, sent: Fields): string {
  const first = sentence.matchAll(/“[^”]*”?/g).find(([quotation]) => !quotesInput(quotation, sent));
  if (!first) return sentence;
  const end = sentence.lastIndexOf('”');
  return `${sentence.slice(0, first.index)}“…”${end > first.index ? sentence.slice(end + 1) : ''}`;
}

function quotesInput(quotation: string, sent: unknown, depth = 0): boolean {
  if (typeof sent === 'object' && sent !== null)
    return depth < 6 && Object.values(sent).some((each) => quotesInput(quotation, each, depth + 1));
  const words = quotation.slice(1).replace(/…?”$/, '');
  const own = quote(String(sent).slice(0, 4000), 4000);
  return own === quotation || (quotation.endsWith('…”') && own.startsWith(words, 1));
}

function factLines(key: string, value: unknown): string[] {
  if (value === undefined) return [];
  if (!Array.isArray(value)) return [`${key}: ${inline(value)}`];
  if (value.length === 0) return key === 'redirects' ? [] : [`${key}: none`];
  return typeof value[0] === 'string'
    ? [`${key}: ${value.map(inline).join(' ')}`]
    : [`${key}:`, ...value.map((each) => `- ${inline(each)}`)];
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join('; ')}]`;
  if (typeof value !== 'object' || value === null)
    return String(value).replace(/[\s\p{Cc}]+/gu, (gap) => (/[\p{Cc}\u2028\u2029]/u.test(gap) ? ' ' : gap));
  return Object.entries(value)
    .filter(([, each]) => each !== undefined && (!Array.isArray(each) || each.length > 0))
    .map(([key, each]) => `${key}: ${inline(each)}`)
    .join(', ');
}
