/** The page-side calls for the clipboard, printing, saving an element's content, and file drops. */
import { LIMITS } from '#app/contract/limits.ts';
import type { Clip, TransferApi, TransferInputApi } from '#app/contract/page-transfer.ts';
import type { Refusal } from '#app/contract/page.ts';
import { answer, ask } from '../dom/channel.ts';
import { focusedElement, idOf, isFrame, withElement, queryDeep, selfAndAncestors } from '../dom/elements.ts';
import { isSecret } from '../tree/secrets.ts';
import { copy, copySelection, finishClipboardKey, watchClipboardKeys } from './clipboard.ts';
import { reportTransfer } from './report.ts';

const HOLDERS = 'a[href], area[href], img, canvas, svg, video, audio, embed, object, iframe';

export const transferApi: TransferApi & TransferInputApi = {
  focusedFrame() {
    const focused = focusedElement();
    return focused && isFrame(focused) ? idOf(focused) : null;
  },
  finishClipboardKey,
  giveClipboard: (clip) => void ask('clipboard', JSON.stringify(clip)),
  contentOf: (id) => withElement(id, contentOf),
  expectFiles: (id) =>
    withElement(id, (element) => {
      ask('took-drop');
      if (element.closest('button, a[href], input, select, summary')) return 'click';
      const clickable = element.closest('[role=button], [role=link], [role=menuitem], [onclick], label');
      return clickable || getComputedStyle(element).cursor === 'pointer' ? 'click-or-drop' : 'drop-or-click';
    }),
  tookDrop: () => ask('took-drop') !== null,
};

function contentOf(element: HTMLElement): { url: string; name: string } | Refusal {
  const inner = queryDeep(HOLDERS, element);
  const holder =
    selfAndAncestors(element).find((each) => each.matches(HOLDERS)) ?? (inner.length === 1 ? inner[0] : undefined);
  if (holder instanceof HTMLCanvasElement) {
    try {
      return { url: holder.toDataURL(), name: 'canvas.png' };
    } catch {
      return {
        refused: 'not_permitted',
        why: "holds another site's picture, so the browser keeps its pixels back. web_screenshot shows it",
      };
    }
  }
  if (holder instanceof SVGSVGElement)
    return {
      url: `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(holder))}`,
      name: 'picture.svg',
    };
  const { currentSrc } = (holder ?? {}) as { currentSrc?: string };
  const address =
    currentSrc || (holder?.getAttribute('href') ?? holder?.getAttribute('src') ?? holder?.getAttribute('data'));
  const url = address && !address.startsWith('#') && URL.parse(address, document.baseURI);
  if (url && /^(https?|blob|data):$/.test(url.protocol))
    return { url: url.href, name: holder?.getAttribute('download') ?? '' };
  return {
    refused: 'invalid_arguments',
    why: 'is not one link, picture or canvas with something to save. For a button, use web_click; for the page, leave selector out',
  };
}

/** Handles requests from the hooks in the page's world. The page can send the same requests, so none is trusted. */
export function startTransfers(): void {
  watchClipboardKeys();
  const onRequest = (topic: 'copy' | 'print', use: (sent: Clip) => void): void =>
    answer(topic, (json) => {
      if (json.length > LIMITS.documentBytes) return null;
      use(Object.fromEntries(Object.entries(JSON.parse(json) as object).map(([key, value]) => [key, String(value)])));
      return null;
    });
  onRequest('copy', copy);
  onRequest('print', ({ title = '', html = '' }) =>
    reportTransfer(
      document.contentType === 'application/pdf'
        ? { did: 'print-pdf', url: location.href }
        : { did: 'print', title, html },
    ),
  );
  answer('copy-selection', (type) => (copySelection(type === 'cut' ? 'cut' : 'copy') ? 'yes' : null));
  answer('is-secret', (_detail, target) => (isSecret(target as Element) ? 'yes' : 'no'));
  answer('ask-for-clipboard', () => {
    reportTransfer({ did: 'ask-for-clipboard' });
    return null;
  });
}
