/**
 * Hooks that must run in the page's own JavaScript world. The page can tamper with them, so their reports are
 * untrusted.
 */
import { answer, ask } from './dom/channel.ts';
import { editorText } from './hooks/editor-models.ts';
import { watchBodies } from './hooks/bodies.ts';
import { watchPasskeys } from './hooks/passkeys.ts';
import { watchSockets } from './hooks/sockets.ts';
import { watchTimers } from './hooks/timers.ts';
import { offerModelContext } from './hooks/model-context.ts';
import { watchSheets, watchListeners } from './hooks/script-activity.ts';
import { hookClipboard } from './hooks/clipboard.ts';
import { hookFilePickers, watchDrops } from './hooks/files.ts';
import { hookPrint } from './hooks/print.ts';

watchTimers();
watchBodies();
watchSheets();
watchListeners();
watchPasskeys();
watchDrops();
watchSockets();
hookClipboard();
hookFilePickers();
hookPrint();
offerModelContext();
answer('editor-text', (_detail, target) => editorText(target as Element));

// Electron replaces prompt() with a function that throws; the isolated world still has the real one.
window.prompt = (message = '', initial = '') => ask('prompt', JSON.stringify([`${message}`, `${initial}`]));
