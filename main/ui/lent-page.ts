import { Menu, type BaseWindow, type ContextMenuParams, type WebContents } from 'electron';
import type { Tab } from '../browser/tab/tab.ts';

/** Password managers are used by pasting. */
export function showEditMenu(window: BaseWindow, contents: WebContents, { editFlags }: ContextMenuParams): void {
  Menu.buildFromTemplate([
    { label: 'Cut', enabled: editFlags.canCut, click: () => contents.cut() },
    { label: 'Copy', enabled: editFlags.canCopy, click: () => contents.copy() },
    { label: 'Paste', enabled: editFlags.canPaste, click: () => contents.paste() },
    { type: 'separator' },
    { label: 'Select All', enabled: editFlags.canSelectAll, click: () => contents.selectAll() },
  ]).popup({ window });
}

/** Puts a tab's view into a window for the person to use, until the result is disposed of. */
export function lendPage(tab: Tab, window: BaseWindow, onTouch: () => void): Disposable {
  const { contents, surface } = tab;
  const onMenu = (_event: unknown, params: ContextMenuParams): void => showEditMenu(window, contents, params);
  const setShown = (shown: boolean): void => {
    tab.frames.interceptFileChooser(!shown);
    // Some CAPTCHAs are spoken.
    contents.setAudioMuted(!shown);
  };
  setShown(true);
  contents.on('context-menu', onMenu).on('input-event', onTouch);
  surface.lendTo(window);
  return {
    [Symbol.dispose]() {
      if (tab.closed) return;
      contents.off('context-menu', onMenu).off('input-event', onTouch);
      setShown(false);
      surface.takeBack();
    },
  };
}
