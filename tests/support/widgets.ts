import { join } from 'node:path';
import { buildSync } from 'esbuild';
import type { Site } from './site.ts';

/** Serves a script with the npm packages that it imports, and gives the tags that load it. */
export function bundled(site: Site, contents: string) {
  const { outputFiles } = buildSync({
    stdin: { contents, loader: 'jsx', resolveDir: join(import.meta.dirname, '../..') },
    tsconfigRaw: {},
    bundle: true,
    write: false,
    outdir: 'out',
    loader: { '.ttf': 'dataurl', '.png': 'dataurl' },
    define: { 'process.env.NODE_ENV': '"production"' },
    logLevel: 'error',
  });
  return outputFiles
    .map(({ path, text }) => {
      const isStyle = path.endsWith('.css');
      const url = site.page(text, {
        headers: { 'content-type': `text/${isStyle ? 'css' : 'javascript'}; charset=utf-8` },
      });
      return isStyle ? `<link rel=stylesheet href="${url}">` : `<script defer src="${url}"></script>`;
    })
    .join('');
}
