import { TRANSFER_BINDING, type TransferReport } from '#app/contract/page-transfer.ts';
import { ignore } from '#app/base/async.ts';
import type { Downloads } from '../profile/downloads.ts';
import type { Tab } from '../tab/tab.ts';
import type { Clipboard } from './clipboard.ts';
import { savePrint } from './saving.ts';

/** Handles a tab's requests to copy, read the clipboard or print, whether or not a call is running. */
export function serveTransfers(tab: Tab, clipboard: Clipboard, downloads: Downloads): void {
  tab.clipboard = clipboard;
  tab.cdp.on('Runtime.bindingCalled', ({ name, payload, executionContextId }, sessionId) => {
    if (name !== TRANSFER_BINDING) return;
    const report = JSON.parse(payload) as TransferReport;
    if (report.did === 'copy')
      return clipboard.write(tab, report, sessionId === undefined && executionContextId === tab.frames.main?.contextId);
    if (report.did !== 'ask-for-clipboard') return savePrint(tab, downloads, report);
    const reply = {
      executionContextId,
      functionDeclaration: '(clip) => perch.giveClipboard(clip)',
      arguments: [{ value: clipboard.readFor(tab, report.origin) }],
    };
    tab.cdp.send('Runtime.callFunctionOn', reply, sessionId).catch(ignore);
  });
}
