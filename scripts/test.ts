// Usage: test.ts FOLDER[,FOLDER…] [FILE…] [--node-option=value…]. Named files run instead of the folders.
import { resolve } from 'node:path';
import { runOnWorkbench } from './workbench.ts';

const [folders = '', ...rest] = process.argv.slice(2);
const options = rest.filter((argument) => argument.startsWith('-'));
const files = rest.filter((argument) => !argument.startsWith('-'));
const everyFile = folders.split(',').map((folder) => `tests/${folder}/**/*.test.ts`);

// Each test file and each start of the app would otherwise compile the same code again.
if (folders !== 'install') process.env.NODE_COMPILE_CACHE ??= resolve('node_modules/.cache/tests');

await runOnWorkbench([
  '--test',
  // An end-to-end test waits for half of its time, whereas real apps and installs keep a small machine's cores busy.
  `--test-concurrency=${folders.includes('e2e') ? 5 : 2}`,
  '--test-reporter=spec',
  '--test-timeout=300000',
  ...options,
  ...(files.length > 0 ? files : everyFile),
]);
