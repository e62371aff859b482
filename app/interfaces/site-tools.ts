/** Validates and truncates what a page supplies through WebMCP: its tool list and its tools' results. */
import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { tryParseJson } from '#app/base/json.ts';
import { clip, quote } from '#app/base/text.ts';

const MAX = { descriptionChars: 500, schemaChars: 4000, namesInNote: 10, nameCharsInNote: 300 };

export const siteTool = z.object({ name: z.string(), description: z.string(), input: z.string() });
export type SiteTool = z.infer<typeof siteTool>;

const validTool = siteTool.extend({ name: z.string().regex(/^[\w.-]{1,128}$/) });
const inputSchema = z.object({
  required: z.array(z.string()).catch([]),
  properties: z.record(z.string(), z.object({ type: z.string().optional() }).catch({})).catch({}),
});
const mcpResult = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

export function parseSiteTools(json: string): SiteTool[] {
  return [tryParseJson(json)].flat().flatMap((each) => validTool.safeParse(each).data ?? []);
}

/** Keeps full descriptions for as many tools as fit in an answer, and only the names of the rest. */
export function fitToAnswer(tools: SiteTool[]): SiteTool[] {
  let left: number = LIMITS.answerChars;
  return tools.slice(0, LIMITS.siteTools).map(({ name, description, input }) => {
    const whole = { name, description: clip(description, MAX.descriptionChars), input: clip(input, MAX.schemaChars) };
    left -= JSON.stringify(whole).length;
    return left > 0 ? whole : { name, description: '', input: '…' };
  });
}

export function namesOf(tools: SiteTool[]): string {
  const names = tools.slice(0, MAX.namesInNote).map(({ name }) => name);
  return `${quote(names.join(', '), MAX.nameCharsInNote)}${tools.length > names.length ? ' and more' : ''}`;
}

/**
 * Checks required arguments and simple types, since the browser does not. The schema's patterns are not run, because a
 * page's regular expression could hang.
 */
export function checkArguments({ input }: SiteTool, given: Record<string, unknown>): void {
  const { required = [], properties = {} } = inputSchema.safeParse(tryParseJson(input)).data ?? {};
  const fits = (value: unknown, type = ''): boolean =>
    type === 'integer' ? Number.isInteger(value) : !/^(string|number|boolean)$/.test(type) || typeof value === type;
  const missing = required.find((name) => !Object.hasOwn(given, name));
  const mistyped = Object.keys(given).find(
    (name) => given[name] !== null && !fits(given[name], properties[name]?.type),
  );
  const fault =
    missing === undefined
      ? mistyped && `${quote(mistyped)} must be of type ${properties[mistyped]?.type}`
      : `${quote(missing)} is missing`;
  if (fault) throw new Failure('invalid_arguments', `${fault}, so it was not called. It takes ${quote(input, 600)}.`);
}

/** Parses a tool's result, which may be plain text, JSON or an MCP result. */
export function parseSiteToolResult(answer: string): { text: string; failed: boolean } {
  const { data } = mcpResult.safeParse(tryParseJson(answer));
  if (!data) return { text: answer, failed: false };
  const texts = data.content.map(({ type, text }) => text ?? `[${type}]`);
  return { text: texts.join('\n') || JSON.stringify(data.structuredContent ?? null), failed: data.isError === true };
}
