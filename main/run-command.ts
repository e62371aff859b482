import type * as z from 'zod';
import type { CommandReply, Handlers } from '#app/contract/commands.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import { parseInput } from '#app/base/parse-input.ts';
import { quote } from '#app/base/text.ts';

/** Checks a `{command, input}` message against a group of commands, and runs it. Never rejects. */
export async function runCommand<Group extends Record<string, z.ZodType>>(
  group: Group,
  handlers: Handlers<Group>,
  message: unknown,
  signal: AbortSignal,
): Promise<CommandReply> {
  try {
    const { command, input = {} } = (message ?? {}) as { command?: unknown; input?: unknown };
    const name = String(command);
    const schema = Object.hasOwn(group, name) ? group[name] : undefined;
    if (!schema) throw new Failure('invalid_arguments', `Perch has no command ${quote(name)}.`);
    const handler = handlers[name] as (input: unknown, signal: AbortSignal) => unknown;
    return { ok: true, result: await handler(parseInput(schema, input), signal) };
  } catch (error) {
    const { code, message: why } = asFailure(error);
    return { ok: false, error: code, message: why };
  }
}
