/** A renderer that starts while the rest of the app loads, for the first tab of the session that was used last. */
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { session as sessions, WebContentsView, type Session, type WebPreferences } from 'electron';

export const SITE_PREFERENCES: WebPreferences = {
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  spellcheck: false,
  backgroundThrottling: false,
  focusOnNavigation: false,
  disableHtmlFullscreenWindowResize: true,
  autoplayPolicy: 'user-gesture-required',
};

/** A renderer that no call has wanted by then gives its memory back. */
const KEEP_MS = 30_000;
const LAUNCH_MS = 200;

export interface BlankView {
  view: WebContentsView;
  /** From then on, the debugger's commands reach it. */
  committed: Promise<unknown>;
  loaded: Promise<void>;
}

let spare: BlankView | undefined;

/** A view that has begun to load `about:blank`: the spare one, if it belongs to that session. */
export function takeBlankView(session: Session): BlankView {
  const taken = spare?.view.webContents.session === session ? spare : undefined;
  if (taken) spare = undefined;
  return taken ?? newBlankView(session);
}

function newBlankView(session: Session): BlankView {
  const view = new WebContentsView({ webPreferences: { ...SITE_PREFERENCES, session } });
  return { view, committed: once(view.webContents, 'did-navigate'), loaded: view.webContents.loadURL('about:blank') };
}

/**
 * Resolves once the renderer's process is there: until then it needs this thread, which loading the app would block.
 * It holds no cookies and loads no site, so it needs neither the keyring nor the fence.
 */
export async function startSpareView(homeFolder: string): Promise<void> {
  const folder = lastUsedPartition(homeFolder);
  if (!folder) return;
  spare = newBlankView(sessions.fromPath(folder));
  spare.loaded.catch(closeSpare);
  spare.view.webContents.once('render-process-gone', closeSpare);
  setTimeout(closeSpare, KEEP_MS);
  const deadline = performance.now() + LAUNCH_MS;
  while (spare?.view.webContents.getOSProcessId() === 0 && performance.now() < deadline) await sleep(1);
}

function closeSpare(): void {
  spare?.view.webContents.close();
  spare = undefined;
}

function lastUsedPartition(homeFolder: string): string | undefined {
  try {
    const list = JSON.parse(readFileSync(join(homeFolder, 'sessions.json'), 'utf8')) as {
      sessions: { id: string; last_used: string }[];
    };
    const { id } = list.sessions.reduce((latest, each) => (each.last_used > latest.last_used ? each : latest));
    const folder = join(homeFolder, 'profiles', id, 'local');
    // Where `Cookies` is still a file, `Profile` must move it away before Chromium opens the folder.
    return /^\w+$/.test(id) && statSync(join(folder, 'Cookies')).isDirectory() ? folder : undefined;
  } catch {
    // `SessionStore` reports a list that is damaged.
    return undefined;
  }
}
