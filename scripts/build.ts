import { chmod, cp, rm } from 'node:fs/promises';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';

process.chdir(join(import.meta.dirname, '..'));

/** Not `minifySyntax`: it would more than double the time of every build, to save a few per cent of its size. */
const common: BuildOptions = { bundle: true, logLevel: 'warning', minifyWhitespace: true };

/**
 * Importing one of Node's or Electron's modules loads all that it exports, whereas `require` loads each part on first
 * use. Electron's JSON files, which the command needs, are still bundled.
 */
const requireBuiltIns: Plugin = {
  name: 'require-built-ins',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:|^electron(?:\/main|\/common)?$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'built-in' } : { path, external: true },
    );
    bundler.onLoad({ filter: /./, namespace: 'built-in' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/** electron-store and the MCP SDK load these for schemas and migrations, which Perch asks of neither. */
const omitUnusedLibraries: Plugin = {
  name: 'omit-unused-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: /^(?:ajv|semver)\b/ }, ({ path, importer }) =>
      /node_modules\/(?:conf|@modelcontextprotocol\/sdk)\/dist\//.test(importer)
        ? { path, namespace: 'omitted' }
        : null,
    );
    bundler.onLoad({ filter: /./, namespace: 'omitted' }, () => ({ contents: 'module.exports = {};' }));
  },
};

/** Split, so that what is imported on demand costs nothing at start-up. */
const forNode: BuildOptions = {
  ...common,
  platform: 'node',
  format: 'esm',
  splitting: true,
  entryNames: '[name]',
  plugins: [requireBuiltIns, omitUnusedLibraries],
  mainFields: ['module', 'main'],
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
};
const forBrowser: BuildOptions = { ...common, format: 'iife', target: 'chrome146' };

await rm('dist', { recursive: true, force: true });
await Promise.all([
  // Apart from the workers and the bridge, since each file that they shared would be one more to load at the start.
  build({ ...forNode, target: 'node24', entryPoints: ['main/boot.ts'], outdir: 'dist/main' }),
  build({
    ...forNode,
    target: 'node24',
    entryPoints: ['main/packaged/bridge.ts', ...globSync('{main,app}/**/*.worker.ts')],
    chunkNames: 'side-[name]-[hash]',
    outdir: 'dist/main',
  }),
  build({
    ...forNode,
    target: 'node20',
    entryPoints: ['app/cli/perch.ts', 'app/formats/table.worker.ts'],
    outdir: 'dist/cli',
  }),
  build({
    ...forBrowser,
    minify: true,
    entryPoints: globSync('preload/page/*-world.ts'),
    // These run in every document. A schema that came in with some constant would cost each of them 86 KB.
    alias: { zod: 'zod-must-not-be-imported-by-page-scripts' },
    outdir: 'dist/page',
  }),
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
