/** Redirects the page's clipboard APIs to the caller's private clipboard. */
import type { Clip } from '#app/contract/page-transfer.ts';
import { answer, ask, listen } from '../dom/channel.ts';
import { blobOf, clipOf } from '../transfer/clip.ts';
import { replaceBuiltIn } from './replace-built-in.ts';

const KEY_CODES: Record<string, number> = { KeyC: 67, KeyV: 86, KeyX: 88, Insert: 45, Delete: 46 };

export function hookClipboard(): void {
  const waiting: ((clip: Clip | null) => void)[] = [];
  answer('clipboard', (json) => {
    waiting.shift()?.(JSON.parse(json) as Clip | null);
    return null;
  });
  const read = async (): Promise<Clip> => {
    const clip = await new Promise<Clip | null>((resolve) => {
      waiting.push(resolve);
      ask('ask-for-clipboard');
    });
    if (clip) return clip;
    throw new DOMException('Read permission denied.', 'NotAllowedError');
  };
  const write = (clip: Clip): void => void ask('copy', JSON.stringify(clip));

  // `Clipboard` exists only in a secure context.
  const clipboard = (globalThis as Partial<typeof globalThis>).Clipboard?.prototype;
  replaceBuiltIn(clipboard, 'writeText', async ([text]) => write({ 'text/plain': `${text}` }));
  replaceBuiltIn(clipboard, 'write', async ([items]) => write(await clipOf(items)));
  replaceBuiltIn(clipboard, 'readText', async () => (await read())['text/plain'] ?? '');
  replaceBuiltIn(clipboard, 'read', async () => {
    const blobs = Object.entries(await read()).map(([type, content]) => [type, blobOf(type, content)] as const);
    return blobs.length > 0 ? [new ClipboardItem(Object.fromEntries(blobs))] : [];
  });
  replaceBuiltIn(Document.prototype, 'execCommand', ([command], document, builtIn) => {
    const name = `${command}`.toLowerCase();
    return name === 'copy' || name === 'cut' ? ask('copy-selection', name, document) !== null : builtIn();
  });
  // Some copy buttons check the permission first.
  replaceBuiltIn(Permissions.prototype, 'query', ([permission], _self, builtIn) =>
    (permission?.name as string) === 'clipboard-write'
      ? Promise.resolve(Object.assign(new EventTarget(), { name: 'clipboard_write', state: 'granted', onchange: null }))
      : builtIn(),
  );

  // Clipboard shortcuts are sent without a key code, so that Chromium ignores them. Older page handlers need it
  // restored.
  for (const type of ['keydown', 'keyup']) {
    listen(type, (event) => {
      const { keyCode, code, isTrusted } = event as KeyboardEvent;
      const value = KEY_CODES[code];
      if (isTrusted && keyCode === 0 && value) Object.defineProperties(event, { keyCode: { value }, which: { value } });
    });
  }
}
