/**
 * Electron's private parts that tabs use. An upgrade may remove one: tabs then go on without it, and `doctor` says so.
 */
import { WebContentsView, type WebContents } from 'electron';

/** Electron's own listener for this event shows a native box, which nothing can take down again. */
export const RUN_DIALOG = '-run-dialog';

/**
 * Electron crashes when it shows a field's <datalist> over a hidden window, but shows none for a page with no owner.
 */
export function clearOwnerWindow(contents: WebContents): boolean {
  try {
    (contents as unknown as { _setOwnerWindow(window: null): void })._setOwnerWindow(null);
    return true;
  } catch {
    return false;
  }
}

/** What this Electron lacks, each with what goes wrong without it. */
export function missingPrivateParts(): string[] {
  const { webContents } = new WebContentsView({ webPreferences: { partition: 'probe', sandbox: true } });
  const missing = [
    !clearOwnerWindow(webContents) && '_setOwnerWindow, so a field that suggests values may crash Perch',
    webContents.listenerCount(RUN_DIALOG) === 0 && `${RUN_DIALOG}, so a page's dialog may show and stop its calls`,
  ];
  webContents.close();
  return missing.filter((part) => part !== false);
}
