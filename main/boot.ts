/** Kept small: the sockets accept, and callers queue, while the rest of the app is still being loaded. */
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { app } from 'electron';
import { messageOf, START_FAILED } from '#app/base/failure.ts';
import { findHome } from '#app/files/home.ts';
import { startSpareView } from './browser/tab/spare-view.ts';
import { configureChromium } from './chromium.ts';
import { claimFolder, SocketListener } from './socket-listener.ts';

async function boot(): Promise<void> {
  if (process.argv.includes('--bridge')) return (await import('./packaged/bridge.ts')).runBridge();
  const home = findHome();
  claimFolder(home.root);
  claimFolder(home.socketFolder);
  app.setPath('userData', join(home.root, 'chromium'));
  const background = process.argv.includes('--background');
  if (!app.requestSingleInstanceLock({ background })) return app.exit(0);
  configureChromium();
  const listeners = { mcp: new SocketListener(home.mcpSocket), control: new SocketListener(home.controlSocket) };
  // A packaged app's code is checked against its signature; a cache in the user's folder would not be.
  if (!app.isPackaged) enableCompileCache(join(home.root, 'chromium/compile-cache'));
  // Not awaited: Electron does not get ready until this module has finished.
  app
    .whenReady()
    .then(() => startSpareView(home.root))
    .then(() => import('./index.ts'))
    .then(({ start }) => start(home, listeners, background))
    .catch(fail);
}

function fail(error: unknown): void {
  console.error(`${START_FAILED}: ${messageOf(error)}`);
  app.exit(1);
}

// Electron's own answer to either is a native dialog.
process.on('uncaughtException', (error) => console.error(error));
process.on('unhandledRejection', (error) => console.error(error));
await boot().catch(fail);
