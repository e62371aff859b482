import type { CommandInput, CommandName, CommandReply, CommandResult } from '#app/contract/commands.ts';
import { Failure } from '#app/base/failure.ts';
import { findHome } from '#app/files/home.ts';
import { connectIfRunning, connectOrStart, whyClosed, type Link } from './connect.ts';
import { readLines } from './lines.ts';

const ANSWER_TIMEOUT_MS = 30_000;

/** These wait for the person or for an event, or keep deadlines of their own. */
function mayWait(command: CommandName, input: object): boolean {
  return command === 'sessions.login' || command === 'app.selfTest' || command === 'recipes.runList' || 'wait' in input;
}

/** A `catch` handler for a command, such as quit, that the app may end before answering. */
export function ignoreStop(error: unknown): undefined {
  if (!(error instanceof Failure && error.code === 'app_stopped')) throw error;
}

/** Sends a command to the app's control socket, after starting the app if need be. */
export async function ask<Name extends CommandName>(
  command: Name,
  input: CommandInput<Name>,
  startFlags?: string[],
): Promise<CommandResult<Name>> {
  const home = findHome();
  return askOver(await connectOrStart(home, home.controlSocket, startFlags), command, input);
}

/** Gives nothing if the app is not running. */
export async function askIfRunning<Name extends CommandName>(
  command: Name,
  input: CommandInput<Name>,
): Promise<CommandResult<Name> | undefined> {
  const link = await connectIfRunning(findHome().controlSocket);
  return link && askOver(link, command, input);
}

async function askOver<Name extends CommandName>(
  link: Link,
  command: Name,
  input: CommandInput<Name>,
): Promise<CommandResult<Name>> {
  const { socket } = link;
  const line = await new Promise<string | undefined>((resolve, reject) => {
    readLines(socket, resolve);
    socket.once('close', () => resolve(undefined));
    socket.setTimeout(mayWait(command, input) ? 0 : ANSWER_TIMEOUT_MS, () => {
      const advice = 'If it stays so, end its process and start it again.';
      reject(
        new Failure('timeout', `Perch is running, but gave no answer in ${ANSWER_TIMEOUT_MS / 1000} s. ${advice}`),
      );
    });
    // Not `end`: the app takes a closed socket to mean that nobody waits for the answer.
    socket.write(`${JSON.stringify({ command, input })}\n`);
  }).finally(() => socket.destroy());
  if (line === undefined) throw new Failure('app_stopped', await whyClosed(link));
  const reply = JSON.parse(line) as CommandReply<CommandResult<Name>>;
  if (!reply.ok) throw new Failure(reply.error, reply.message);
  return reply.result;
}
