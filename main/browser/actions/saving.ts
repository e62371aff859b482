/** Downloads that Perch makes itself: `web_save`, and a page's `print()`. */
import { WebContentsView, type PrintToPDFOptions, type WebContents } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import type { TransferReport } from '#app/contract/page-transfer.ts';
import { isWeb } from '#app/addresses/url.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import { withoutSecretLinks } from '#app/secrets/pdf-links.ts';
import { count, quote } from '#app/base/text.ts';
import { describeDownload, explainRefusal, type Download } from '#app/navigation/verdict.ts';
import { abortable, within } from '#app/base/async.ts';
import { withExtensionOf, type Downloads, type ExpectedDownload } from '../profile/downloads.ts';
import { bytesOfPdf } from '../reading/pdf-bytes.ts';
import { requirePage } from '../reading/reading.ts';
import { maskFrames, unmaskFrames } from '../reading/screenshot.ts';
import { askOrFail, selectorLabel, locate, whenReady } from '../reading/targets.ts';
import { mainFrame } from '../tab/frame-tree.ts';
import type { PageCall } from '../tab/page-call.ts';
import { SITE_PREFERENCES } from '../tab/spare-view.ts';
import type { Tab } from '../tab/tab.ts';

const PDF: PrintToPDFOptions = { printBackground: true, preferCSSPageSize: true, pageSize: 'A4' };
/** Printing does not wait longer than this for images and fonts. */
const COPY_LOAD_MS = 5000;

function pdfName(title: string): string {
  return `${title.trim().replace(/\.pdf$/i, '') || 'page'}.pdf`;
}

async function pdfOf(contents: WebContents, { secrets }: Tab): Promise<Uint8Array> {
  return withoutSecretLinks(await contents.printToPDF(PDF), (text) => secrets.redact(text));
}

export async function save(call: PageCall, downloads: Downloads, selector?: string, name?: string): Promise<Download> {
  await requirePage(call);
  if (selector === undefined) return savePage(call, downloads, pdfName(name ?? call.tab.title));
  const content = await whenReady(call, async () => {
    const { frame, id } = await locate(call, selector);
    return askOrFail(call, frame, selector, 'contentOf', id);
  });
  if (!content.url.startsWith('data:'))
    return fetchLink(call, downloads, selector, new URL(content.url), name || content.name);
  // Decoded here, because Chromium does not download URLs over 2 MB.
  const blob = await (await fetch(content.url)).blob();
  const ownName = content.name || `download.${/\/(\w+)/.exec(blob.type.replace('plain', 'txt'))?.[1] ?? 'bin'}`;
  return awaitSaved(
    call,
    downloads.save(
      call.tab,
      withExtensionOf(ownName, name),
      () => blob.bytes(),
      call.tab.traffic.charsetOf(content.url),
    ),
  );
}

async function awaitSaved({ tab }: PageCall, { download, saved }: ReturnType<Downloads['save']>): Promise<Download> {
  tab.notes.downloads.delete(download);
  await saved;
  if (download.state !== 'completed') throw new Failure('storage_failed', describeDownload(download));
  return download;
}

function savePage(call: PageCall, downloads: Downloads, name: string): Promise<Download> {
  const { tab } = call;
  const print = async (): Promise<Uint8Array> => {
    if (tab.navigation.isPdf) return abortable(bytesOfPdf(tab, tab.url), call.signal);
    try {
      const blanked = await maskFrames(call, mainFrame(call), true);
      if (blanked > 0)
        tab.notes.add(`${count(blanked, 'frame')} left blank: not answering, so secrets there cannot be masked.`);
      return await abortable(pdfOf(tab.contents, tab), call.signal);
    } finally {
      unmaskFrames(call);
    }
  };
  return awaitSaved(call, downloads.save(tab, name, print));
}

/** Downloads through the tab's own partition, so that its cookies and address rules apply. */
async function fetchLink(
  call: PageCall,
  downloads: Downloads,
  selector: string,
  url: URL,
  name: string,
): Promise<Download> {
  const { tab } = call;
  const refusal = isWeb(url) && tab.partition.guard.refusal(url);
  if (refusal)
    throw new Failure(refusal, `${selectorLabel(selector)} cannot be saved: ${explainRefusal(refusal, url.href)}`);
  const expected: ExpectedDownload = { url: url.href, name };
  const deadline = performance.now() + LIMITS.actionMs;
  const ended = ({ outcome } = expected): boolean =>
    outcome instanceof Failure || (outcome?.state ?? 'progressing') !== 'progressing';
  let blockedHost: string | undefined;
  const onBlocked = (host: string): unknown => (blockedHost = host);
  downloads.expected.set(tab, expected);
  tab.on('blocked', onBlocked);
  const { webRequest } = tab.partition.session;
  // Only this hook sees the charset of such a download. It slows every request, so it is removed afterwards.
  webRequest.onHeadersReceived(({ url: answered, responseHeaders }, answer) => {
    for (const { traffic } of downloads.expected.keys()) traffic.noteHeaders(answered, responseHeaders);
    answer({});
  });
  try {
    // Many sites serve a file only if the request comes from one of their own pages.
    const sameOrigin = isWeb(url) && url.origin === URL.parse(tab.url)?.origin;
    tab.contents.downloadURL(url.href, { headers: sameOrigin ? { Referer: tab.url } : {} });
    await call.until(ended, deadline - performance.now());
  } finally {
    downloads.expected.delete(tab);
    if (downloads.expected.size === 0) webRequest.onHeadersReceived(null);
    tab.off('blocked', onBlocked);
  }
  const { outcome } = expected;
  if (outcome instanceof Failure) throw outcome;
  if (!outcome)
    throw new Failure(
      'timeout',
      `The server has not answered for ${selectorLabel(selector)}. If it does, a later answer tells of the download.`,
    );
  if (outcome.state === 'progressing') {
    tab.notes.add(describeDownload(outcome));
    return { ...outcome };
  }
  tab.notes.downloads.delete(outcome);
  if (outcome.state === 'completed') return outcome;
  const redirectUrl = URL.parse(`${url.protocol}//${blockedHost}`);
  if (blockedHost && redirectUrl) {
    const code = tab.partition.guard.refusal(redirectUrl) ?? 'relay_local_address';
    throw new Failure(code, `${selectorLabel(selector)} redirects, and ${explainRefusal(code, redirectUrl.href)}`);
  }
  if (outcome.cause) throw new Failure('storage_failed', describeDownload(outcome));
  throw new Failure(
    'nav_failed',
    `${selectorLabel(selector)} was not saved: ${quote(url.href, 300)} was refused, or broke off. web_navigate to it says why.`,
  );
}

export function savePrint(
  tab: Tab,
  downloads: Downloads,
  report: Extract<TransferReport, { did: 'print' | 'print-pdf' }>,
): void {
  const [title, make] =
    report.did === 'print'
      ? [tab.secrets.redact(report.title), () => printCopy(tab, report.origin, report.html)]
      : [tab.title, () => bytesOfPdf(tab, report.url)];
  try {
    const { download, saved } = downloads.save(tab, pdfName(title), make);
    const { opener } = tab;
    // A popup that prints often closes a moment later, so report the download on its opener too.
    if (opener?.queue.busy) opener.noteDownload(download);
    void saved
      .catch(() => tab.notes.add('The page asked to be printed, which failed. Try web_save.'))
      .finally(() => opener?.wake());
  } catch (error) {
    tab.notes.add(asFailure(error).message);
  }
}

/**
 * Prints a copy of the page's HTML with scripts off. The copy has the original's origin, so that its images and fonts
 * load.
 */
async function printCopy(tab: Tab, origin: string, html: string): Promise<Uint8Array> {
  const { session } = tab.partition;
  // Keep a reference to the view until the end: garbage collection would destroy its contents.
  const view = new WebContentsView({
    webPreferences: { ...SITE_PREFERENCES, session, javascript: false, disableDialogs: true },
  });
  const copy = view.webContents;
  const print = async (): Promise<Uint8Array> => {
    copy.setAudioMuted(true);
    copy.on('will-navigate', (event) => event.preventDefault()).setWindowOpenHandler(() => ({ action: 'deny' }));
    await copy.loadURL('data:text/html,', isWeb(URL.parse(origin)) ? { baseURLForDataURL: `${origin}/` } : {});
    copy.debugger.attach();
    await copy.debugger.sendCommand('Page.enable');
    const loaded = new Promise((resolve) =>
      copy.debugger.on('message', (_event, method) => method === 'Page.loadEventFired' && resolve(true)),
    );
    await copy.debugger.sendCommand('Page.setDocumentContent', { frameId: copy.getOrCreateDevToolsTargetId(), html });
    if (!(await within(COPY_LOAD_MS, loaded))) copy.stop();
    return pdfOf(copy, tab);
  };
  try {
    return await abortable(print(), AbortSignal.timeout(LIMITS.actionMs));
  } finally {
    view.webContents.close();
  }
}
