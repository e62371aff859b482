// Usage: test.ts FOLDER[,FOLDER…] [FILE…] [--node-option=value…]. Named files run instead of the folders.
import { runOnWorkbench } from './workbench.ts';

const [folders = '', ...rest] = process.argv.slice(2);
const options = rest.filter((argument) => argument.startsWith('-'));
const files = rest.filter((argument) => !argument.startsWith('-'));
const everyFile = folders.split(',').map((folder) => `tests/${folder}/**/*.test.ts`);

await runOnWorkbench([
  '--test',
  // End-to-end tests mostly wait, whereas real apps and installs keep both of a small machine's cores busy.
  `--test-concurrency=${folders.includes('e2e') ? 3 : 2}`,
  '--test-reporter=spec',
  '--test-timeout=300000',
  ...options,
  ...(files.length > 0 ? files : everyFile),
]);
