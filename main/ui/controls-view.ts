import { WebContentsView, type BaseWindow } from 'electron';
import { ignore } from '#app/base/async.ts';
import { blockNavigation, ownPagePreferences, ownPageUrl } from './serve-renderer.ts';
import { showEditMenu } from './windows.ts';

/**
 * Adds Perch's own controls to a window that shows a site. They are a separate view, so the site can neither script
 * nor cover them, and the view's `ipc` receives no other page's messages.
 */
export function addControlsView(
  window: BaseWindow,
  page: 'hand-over' | 'recorder',
  onInput: () => void,
): WebContentsView {
  // The site keeps the keyboard focus, so that the person can start typing.
  const view = new WebContentsView({ webPreferences: { ...ownPagePreferences(page), focusOnNavigation: false } });
  const contents = view.webContents;
  blockNavigation(contents);
  contents.on('context-menu', (_event, params) => showEditMenu(window, contents, params)).on('input-event', onInput);
  contents.loadURL(ownPageUrl(page)).catch(ignore);
  window.contentView.addChildView(view);
  window.on('closed', () => contents.close());
  return view;
}
