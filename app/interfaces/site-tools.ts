/** Validates and truncates what a page supplies through WebMCP: its tool list and its tools' results. */
import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { clip, quote } from '#app/base/text.ts';

const MOST = { descriptionChars: 500, schemaChars: 4000, namesInNote: 10, nameCharsInNote: 300 };

export const siteTool = z.object({ name: z.string(), description: z.string(), input: z.string() });
export type SiteTool = z.infer<typeof siteTool>;

const offered = siteTool.extend({ name: z.string().regex(/^[\w.-]{1,128}$/) });
const inputSchema = z.object({
  required: z.array(z.string()).catch([]),
  properties: z.record(z.string(), z.object({ type: z.string().optional() }).catch({})).catch({}),
});
const mcpResult = z.object({
  content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

export function toolsIn(json: string): SiteTool[] {
  return [parsed(json)].flat().flatMap((each) => offered.safeParse(each).data ?? []);
}

/** Keeps full descriptions for as many tools as fit in an answer, and only the names of the rest. */
export function shortened(tools: SiteTool[]): SiteTool[] {
  let left: number = LIMITS.answerChars;
  return tools.slice(0, LIMITS.siteTools).map(({ name, description, input }) => {
    const whole = { name, description: clip(description, MOST.descriptionChars), input: clip(input, MOST.schemaChars) };
    left -= JSON.stringify(whole).length;
    return left > 0 ? whole : { name, description: '', input: '…' };
  });
}

export function namesOf(tools: SiteTool[]): string {
  const names = tools.slice(0, MOST.namesInNote).map(({ name }) => name);
  return `${quote(names.join(', '), MOST.nameCharsInNote)}${tools.length > names.length ? ' and more' : ''}`;
}

/**
 * Checks required arguments and simple types, since the browser does not. The schema's patterns are not run, because a
 * page's regular expression could hang.
 */
export function checkArguments({ input }: SiteTool, given: Record<string, unknown>): void {
  const { required = [], properties = {} } = inputSchema.safeParse(parsed(input)).data ?? {};
  const fits = (value: unknown, type = ''): boolean =>
    type === 'integer' ? Number.isInteger(value) : !/^(string|number|boolean)$/.test(type) || typeof value === type;
  const missing = required.find((name) => !Object.hasOwn(given, name));
  const unfit = Object.keys(given).find((name) => given[name] !== null && !fits(given[name], properties[name]?.type));
  const fault =
    missing === undefined
      ? unfit && `${quote(unfit)} must be of type ${properties[unfit]?.type}`
      : `${quote(missing)} is missing`;
  if (fault) throw new Failure('invalid_arguments', `${fault}, so it was not called. It takes ${quote(input, 600)}.`);
}

/** Parses a tool's result, which may be plain text, JSON or an MCP result. */
export function resultIn(answer: string): { text: string; failed: boolean } {
  const { data } = mcpResult.safeParse(parsed(answer));
  if (!data) return { text: answer, failed: false };
  const texts = data.content.map(({ type, text }) => text ?? `[${type}]`);
  return { text: texts.join('\n') || JSON.stringify(data.structuredContent ?? null), failed: data.isError === true };
}
