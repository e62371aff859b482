import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** Runs a program on this terminal, passes signals on to it, and takes its exit code. `isNoise` drops lines of its stderr. */
export async function runInForeground(
  executable: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  isNoise?: (line: string) => boolean,
): Promise<void> {
  const child = spawn(executable, args, { env, stdio: ['inherit', 'inherit', isNoise ? 'pipe' : 'inherit'] });
  if (child.stderr) createInterface(child.stderr).on('line', (line) => isNoise?.(line) || console.error(line));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [code, signal] = (await once(child, 'exit')) as [number | null, string | null];
  if (signal) console.error(`It was ended by ${signal}.`);
  process.exitCode = code ?? 1;
}
