import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Picture } from '../core/browser.ts';
import { toolNamed } from '../tools/index.ts';
import { pageWordsOf, type Tool } from '../tools/tool.ts';

type Fields = Record<string, unknown>;

/** A page's words come last, under a mark with no end that the page could imitate. */
const UNTRUSTED = '--- untrusted page content, to the end ---';

/** Clients show a model either the text or the structured content, so each says everything. */
export function resultOf(tool: Tool | undefined, answer: Fields): CallToolResult {
  const isError = answer.error !== undefined;
  if (tool?.output === 'image' && !isError) {
    const { jpeg, caption, ...rest } = answer as Fields & Picture;
    return {
      content: [
        { type: 'image', data: jpeg, mimeType: 'image/jpeg' },
        { type: 'text', text: `${render(tool, rest)}\n${caption}` },
      ],
    };
  }
  return {
    content: [{ type: 'text', text: render(tool, answer) }],
    ...(tool?.output !== 'image' && { structuredContent: answer }),
    ...(isError && { isError }),
  };
}

function render(tool: Tool | undefined, { results = [], ...answer }: Fields): string {
  const facts = factLines(tool, answer);
  const page = pageLines(tool, answer);
  (results as Fields[]).forEach(({ tool: name, ...step }, index) => {
    const heading = `step ${index + 1} ${name as string}`;
    facts.push(`${heading}: ${factLines(toolNamed(name), step).join(', ')}`);
    const words = pageLines(toolNamed(name), step);
    if (words.length > 0) page.push(`${heading}:`, ...words);
  });
  return [...facts, ...(page.length > 0 ? [UNTRUSTED, ...page] : [])].join('\n');
}

function factLines(tool: Tool | undefined, answer: Fields): string[] {
  return Object.entries(answer).flatMap(([key, value]) => {
    if (pageWordsOf(tool).some(([name]) => name === key)) return [];
    if (!Array.isArray(value)) return [`${key}: ${inline(value)}`];
    if (value.length === 0) return key === 'redirects' ? [] : [`${key}: none`];
    return typeof value[0] === 'string'
      ? [`${key}: ${value.map(inline).join(' ')}`]
      : [`${key}:`, ...value.map((each) => `- ${inline(each)}`)];
  });
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join('; ')}]`;
  if (typeof value !== 'object' || value === null) return String(value).replace(/\s*[\r\n\u2028\u2029]\s*/g, ' ');
  return Object.entries(value)
    .filter(([, each]) => !Array.isArray(each) || each.length > 0)
    .map(([key, each]) => `${key}: ${inline(each)}`)
    .join(', ');
}

function pageLines(tool: Tool | undefined, answer: Fields): string[] {
  return pageWordsOf(tool).flatMap(([key, words]) => (key in answer ? words.lines(answer[key]) : []));
}
