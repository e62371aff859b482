/** The little that has to run beside the page's own scripts. Nothing it reports is trusted. */
import { answer, ask } from './dom/channel.ts';
import { editorText } from './dom/editor-models.ts';
import { watchBodies } from './loading/bodies.ts';
import { watchTimers } from './loading/timers.ts';

watchTimers();
watchBodies();
answer('editor-text', (_detail, target) => editorText(target as Element));

// Electron replaces prompt() with a function that throws; the isolated world still has the real one.
window.prompt = (message = '', initial = '') => ask('prompt', JSON.stringify([`${message}`, `${initial}`]));
// It would put a native dialog on screen.
window.print = () => undefined;
