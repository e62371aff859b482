import { messageOf } from '#app/base/failure.ts';
import { findHome } from '#app/files/home.ts';
import { relayStdio } from './bridge/stdio.ts';
import { printError } from './terminal.ts';

/** Runs one command line, and gives its exit code once all its output has been written. */
export async function runPerch(args: string[]): Promise<number> {
  // The reader has gone, as with `perch log | head` or an AI app that quit.
  process.stdout.on('error', () => process.exit(0));
  try {
    // AI apps wait for the bridge and keep it running, so it loads no library.
    if (args.length === 1 && args[0] === 'mcp') await relayStdio(findHome());
    else await (await import('./program.ts')).runCommandLine(args);
  } catch (error) {
    printError(messageOf(error));
    process.exitCode = 1;
  }
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  return Number(process.exitCode ?? 0);
}
