/** The little that has to run beside the page's own scripts. Nothing it reports is trusted. */
import { answer, ask } from './dom/channel.ts';
import { editorText } from './dom/editor-models.ts';
import { watchBodies } from './loading/bodies.ts';
import { watchPasskeys } from './loading/passkeys.ts';
import { watchTimers } from './loading/timers.ts';
import { offerModelContext } from './recipes/model-context.ts';
import { watchSheets, watchWiring } from './reading/page-hooks.ts';
import { standInForClipboard } from './transfer/page-clipboard.ts';
import { standInForPickers, watchDrops } from './transfer/page-files.ts';
import { standInForPrint } from './transfer/page-print.ts';

watchTimers();
watchBodies();
watchSheets();
watchWiring();
watchPasskeys();
watchDrops();
standInForClipboard();
standInForPickers();
standInForPrint();
offerModelContext();
answer('editor-text', (_detail, target) => editorText(target as Element));

// Electron replaces prompt() with a function that throws; the isolated world still has the real one.
window.prompt = (message = '', initial = '') => ask('prompt', JSON.stringify([`${message}`, `${initial}`]));
