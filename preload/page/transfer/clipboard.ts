/** Emulates Chromium's copy, cut and paste without touching the system clipboard. */
import type { Clip, TransferInputApi } from '#app/contract/page-transfer.ts';
import { listen } from '../dom/channel.ts';
import { focusedElement, selfAndAncestors } from '../dom/elements.ts';
import { isSecret, secretFields } from '../tree/secrets.ts';
import { blobOf, isText } from './clip.ts';
import { reportTransfer } from './report.ts';

const FORMATTING = 'b, strong, i, em, u, s, a, span, code, pre, h1, h2, h3, ul, ol, tr, thead, tbody, table';

let lastKey: Event | undefined;

export function watchClipboardKeys(): void {
  listen('keydown', (event) => (lastKey = event.isTrusted ? event : lastKey));
}

/** Fires a clipboard event. Returns false if the page prevented the default. */
function dispatch(type: string, clipboardData: DataTransfer): boolean {
  const focused = focusedElement();
  const selected = getSelection()?.anchorNode;
  const target =
    focused && focused !== document.body
      ? focused
      : ((selected instanceof Element ? selected : selected?.parentElement) ?? focused);
  const event = new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  return (target ?? document).dispatchEvent(event);
}

function focusIsEditable(): boolean {
  return focusedElement()?.matches(':read-write') ?? false;
}

export function copy(clip: Clip): void {
  const text = clip['text/plain']?.trim();
  reportTransfer({ did: 'copy', clip, secret: !!text && secretFields().some(({ value }) => value.trim() === text) });
}

function selection(): Clip {
  const selected = getSelection();
  const text = selected?.toString();
  if (!selected || !text) return {};
  if (focusedElement()?.matches('input, textarea')) return { 'text/plain': text };
  // A document without a window does not load images.
  const holder = document.implementation.createHTMLDocument().body;
  const range = selected.getRangeAt(0);
  holder.append(range.cloneContents());
  const within = range.commonAncestorContainer;
  for (const around of selfAndAncestors(within instanceof Element ? within : within.parentElement)) {
    if (!around.matches(FORMATTING)) break;
    const wrapper = around.cloneNode() as Element;
    wrapper.append(...holder.childNodes);
    holder.append(wrapper);
  }
  for (const unseen of holder.querySelectorAll('input, textarea, script, style')) unseen.remove();
  return { 'text/plain': text, 'text/html': holder.innerHTML };
}

/** Returns false if there was nothing to copy. */
export function copySelection(type: 'copy' | 'cut'): boolean {
  const focused = focusedElement();
  if (focused && isSecret(focused)) {
    reportTransfer({ did: 'copy', clip: selection(), secret: true });
    return true;
  }
  const data = new DataTransfer();
  const byDefault = dispatch(type, data);
  const clip = byDefault ? selection() : Object.fromEntries(data.types.map((each) => [each, data.getData(each)]));
  if (Object.keys(clip).length === 0) return !byDefault;
  copy(clip);
  if (byDefault && type === 'cut' && focusIsEditable()) document.execCommand('delete');
  return true;
}

export const finishClipboardKey: TransferInputApi['finishClipboardKey'] = (key, clip) => {
  if (lastKey?.defaultPrevented) return 'done';
  if (key !== 'paste') return copySelection(key) ? 'done' : 'nothing';
  if (Object.keys(clip).length === 0) return 'nothing';
  const data = new DataTransfer();
  for (const [type, content] of Object.entries(clip)) {
    if (isText(type)) data.setData(type, content);
    else data.items.add(new File([blobOf(type, content)], `image.${/\/(\w+)/.exec(type)?.[1]}`, { type }));
  }
  if (!dispatch('paste', data)) return 'done';
  return focusIsEditable() && clip['text/plain'] ? 'insert' : 'nothing';
};
