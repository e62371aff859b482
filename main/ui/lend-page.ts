import type { BaseWindow, ContextMenuParams } from 'electron';
import type { Tab } from '../browser/tab/tab.ts';
import { showEditMenu } from './windows.ts';

/** Moves a tab's view into a visible window for the person to use. Disposing of the result moves it back. */
export function lendPage(tab: Tab, window: BaseWindow, onInput: () => void): Disposable {
  const { contents, surface } = tab;
  const onMenu = (_event: unknown, params: ContextMenuParams): void => showEditMenu(window, contents, params);
  const setShown = (shown: boolean): void => {
    tab.frames.interceptFileChooser(!shown);
    // Some CAPTCHAs are spoken.
    contents.setAudioMuted(!shown);
  };
  setShown(true);
  contents.on('context-menu', onMenu).on('input-event', onInput);
  surface.lendTo(window);
  return {
    [Symbol.dispose]() {
      if (tab.closed) return;
      contents.off('context-menu', onMenu).off('input-event', onInput);
      setShown(false);
      surface.takeBack();
    },
  };
}
