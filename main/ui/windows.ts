/** What Perch's windows have in common. */
import { app, Menu, nativeTheme, type BaseWindow, type ContextMenuParams, type WebContents } from 'electron';

/** Shown until the page has painted. It matches `--window` in renderer/theme.css. */
export function windowBackground(): string {
  return nativeTheme.shouldUseDarkColors ? '#1c1c1e' : '#f6f6f7';
}

/** On macOS, showing a window does not activate an app that has no Dock icon. */
export function activateApp(): void {
  if (process.platform === 'darwin') app.focus({ steal: true });
}

/**
 * Replaces the normal close with `destroy`. A normal close takes two steps, and Electron 41 on X11 crashes if a resize
 * arrives between them.
 */
export function destroyOnClose(window: BaseWindow): void {
  window.on('close', (event) => {
    event.preventDefault();
    setImmediate(() => {
      if (!window.isDestroyed()) window.destroy();
    });
  });
}

/** Electron has no default context menu, and people need one to paste from a password manager. */
export function showEditMenu(window: BaseWindow, contents: WebContents, { editFlags }: ContextMenuParams): void {
  Menu.buildFromTemplate([
    { label: 'Cut', enabled: editFlags.canCut, click: () => contents.cut() },
    { label: 'Copy', enabled: editFlags.canCopy, click: () => contents.copy() },
    { label: 'Paste', enabled: editFlags.canPaste, click: () => contents.paste() },
    { type: 'separator' },
    { label: 'Select All', enabled: editFlags.canSelectAll, click: () => contents.selectAll() },
  ]).popup({ window });
}
