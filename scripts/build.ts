import { chmod, cp, readFile, rm, writeFile } from 'node:fs/promises';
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

/** Built with the app, it would split their common code into many small files, each to be loaded at every start. */
const bridgeIsBuiltApart: Plugin = {
  name: 'bridge-is-built-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /packaged\/bridge\.ts$/ }, () => ({ path: './bridge.js', external: true })),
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

const plugins = [electronIsBuiltIn, omitUnusedLibraries];

/** Split, so that what is imported on demand costs nothing at start-up. */
const forNode: BuildOptions = {
  ...common,
  platform: 'node',
  format: 'esm',
  splitting: true,
  outbase: '.',
  entryNames: '[name]',
  plugins,
  mainFields: ['module', 'main'],
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
};

const forApp: BuildOptions = { ...forNode, target: 'node24', outdir: 'dist/main' };
const forBrowser: BuildOptions = { ...common, format: 'iife', target: 'chrome146' };

await rm('dist', { recursive: true, force: true });
await Promise.all([
  build({ ...forApp, plugins: [...plugins, bridgeIsBuiltApart], entryPoints: ['main/boot.ts'] }),
  build({
    ...forApp,
    entryPoints: ['main/packaged/bridge.ts', ...globSync('{main,app}/**/*.worker.ts')],
    chunkNames: 'side-[name]-[hash]',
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
await chmod('dist/cli/perch.js', 0o755);

// esbuild escapes all but regular expressions. One such character would make a script UTF-16, and slower to inject.
const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const script of globSync('dist/page/*.js'))
  await writeFile(script, (await readFile(script, 'utf8')).replace(/[\u0080-\uffff]/g, escaped));
