/** Serves the pages in `renderer/` to Perch's own windows, and locks them down. */
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { app, session, type Session, type WebContents, type WebPreferences } from 'electron';

/** The folders of `renderer/`. */
type PageName = 'panel' | 'hand-over' | 'recorder';

const CONTENT_TYPES = new Map([
  ['', 'text/html'],
  ['index.js', 'text/javascript'],
  ['index.css', 'text/css'],
]);
const CSP =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; " +
  "require-trusted-types-for 'script'; trusted-types 'none'";

/** A made-up origin, served from the app's files. With `file:` URLs, the CSP's 'self' would cover every local file. */
export function ownPageUrl(name: PageName): string {
  return `https://${name}.perch.invalid/`;
}

/** An in-memory session with no permissions and no network access. */
function ownSession(name: PageName): Session {
  const own = session.fromPartition(`perch-${name}`, { cache: false });
  if (own.protocol.isProtocolHandled('https')) return own;
  const base = ownPageUrl(name);
  const fileOf = (url: string): string | undefined => [...CONTENT_TYPES.keys()].find((file) => url === base + file);
  own.setPermissionRequestHandler((_contents, _permission, answer) => answer(false));
  own.setPermissionCheckHandler(() => false);
  own.webRequest.onBeforeRequest(({ url }, answer) => answer({ cancel: fileOf(url) === undefined }));
  own.protocol.handle('https', async ({ url }) => {
    const file = fileOf(url);
    if (file === undefined) return Response.error();
    const headers = { 'content-type': `${CONTENT_TYPES.get(file)}; charset=utf-8`, 'content-security-policy': CSP };
    return new Response(await readFile(join(app.getAppPath(), 'dist/renderer', name, file || 'index.html')), {
      headers,
    });
  });
  return own;
}

export function ownPagePreferences(name: PageName): WebPreferences {
  const preload = join(app.getAppPath(), 'dist/preload', `${name}.cjs`);
  return {
    session: ownSession(name),
    preload,
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    spellcheck: false,
  };
}

export function blockNavigation(contents: WebContents): void {
  contents.on('will-navigate', (event) => event.preventDefault());
  contents.setWindowOpenHandler(() => ({ action: 'deny' }));
}
