/** The generated tests of tests/e2e, with more cases than `npm test` has time for. */
import { test } from 'node:test';
import { rerun } from '../support/rerun.ts';

const GENERATED = {
  changes: 'the lines told as new',
  'kept-model': 'after any changes',
  'planted-secrets': 'whatever is called',
  refs: 'a ref reaches its own record',
  'shifting-pages': 'input reaches its target once',
};

for (const [file, name] of Object.entries(GENERATED)) {
  test(`${file}: ${name}…`, async () => {
    await rerun(`e2e/${file}`, { LONG_RUNS: '1' }, `--test-name-pattern=^${name}`);
  });
}
