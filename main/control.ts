import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { commands, type CommandReply, type Handlers } from '#app/contract/commands.ts';
import { runCommand } from './run-command.ts';

const MAX_COMMAND_BYTES = 2 ** 20;

/** Serves one connection to the control socket: a command as one line of JSON, and its reply as another. */
export function serveCommand(socket: Socket, handlers: Handlers<typeof commands>): void {
  const disconnected = new AbortController();
  const reply = (answer: CommandReply): void => void socket.end(`${JSON.stringify(answer)}\n`, () => socket.destroy());
  const refuse = (message: string): void => reply({ ok: false, error: 'invalid_arguments', message });
  const lines = createInterface({ input: socket }).on('error', () => socket.destroy());
  socket.once('close', () => disconnected.abort());
  socket.on('data', () => {
    if (socket.bytesRead <= MAX_COMMAND_BYTES || socket.writableEnded) return;
    lines.close();
    refuse('A command may be at most 1 MiB.');
  });
  lines.once('line', (line) => {
    try {
      void runCommand(commands, handlers, JSON.parse(line), disconnected.signal).then(reply);
    } catch {
      refuse('A command is one line of JSON.');
    }
  });
}
