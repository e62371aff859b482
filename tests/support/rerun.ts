import assert from 'node:assert/strict';
import { PROJECT, run } from './command.ts';

/** Runs a test file in a process of its own, with these variables and options of Node's. Gives how many tests passed. */
export async function rerun(file: string, env: NodeJS.ProcessEnv, ...options: string[]) {
  const args = ['--test', '--test-reporter=spec', ...options, `tests/${file}.test.ts`];
  const { code, stdout, stderr } = await run(
    process.execPath,
    args,
    { ...process.env, ...env, NODE_TEST_CONTEXT: undefined },
    PROJECT,
  );
  assert.equal(code, 0, stdout + stderr);
  // Where no test fits a pattern, the file itself counts as one that passed.
  assert.doesNotMatch(stdout, /✔ tests\/.*\.test\.ts/, 'No test ran.');
  return Number(/ℹ pass (\d+)/.exec(stdout)![1]);
}
