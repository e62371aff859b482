import { chmod, cp, rm } from 'node:fs/promises';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';

process.chdir(join(import.meta.dirname, '..'));

/** Not `minifySyntax`: it would more than double the time of every build, to save a few per cent of its size. */
const common: BuildOptions = { bundle: true, logLevel: 'warning', minifyWhitespace: true };

/** The option `external` would also leave out the package's JSON files, which the command needs. */
const electronIsBuiltIn: Plugin = {
  name: 'electron-is-built-in',
  setup: (bundler) => bundler.onResolve({ filter: /^electron(?:\/main|\/common)?$/ }, () => ({ external: true })),
};

/** Split, so that what is imported on demand costs nothing at start-up. */
const forNode: BuildOptions = {
  ...common,
  platform: 'node',
  format: 'esm',
  splitting: true,
  plugins: [electronIsBuiltIn],
  mainFields: ['module', 'main'],
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
};
const forBrowser: BuildOptions = { ...common, format: 'iife', target: 'chrome146' };

await rm('dist', { recursive: true, force: true });
await Promise.all([
  build({
    ...forNode,
    target: 'node24',
    entryPoints: globSync(['main/{boot,**/*.worker}.ts', 'app/formats/*.worker.ts']),
    entryNames: '[name]',
    outdir: 'dist/main',
  }),
  build({
    ...forNode,
    target: 'node20',
    entryPoints: ['app/cli/perch.ts', 'app/formats/table.worker.ts'],
    entryNames: '[name]',
    outdir: 'dist/cli',
  }),
  build({ ...forBrowser, minify: true, entryPoints: globSync('preload/page/*-world.ts'), outdir: 'dist/page' }),
  build({
    ...forBrowser,
    format: 'cjs',
    external: ['electron'],
    entryPoints: globSync('preload/*.ts'),
    outdir: 'dist/preload',
    outExtension: { '.js': '.cjs' },
  }),
  build({
    ...forBrowser,
    loader: { '.html': 'copy' },
    entryPoints: globSync('renderer/*/index.{tsx,html}'),
    outbase: 'renderer',
    outdir: 'dist/renderer',
  }),
  cp(new URL('cmaps', import.meta.resolve('pdfjs-dist/package.json')), 'dist/cmaps', { recursive: true }),
  ...globSync('main/ui/icons').map((folder) => cp(folder, 'dist/icons', { recursive: true })),
]);
for (const bin of globSync('dist/cli/perch.js')) await chmod(bin, 0o755);
