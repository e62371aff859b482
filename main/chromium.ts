import { app, Menu } from 'electron';

/** What must be set before Electron is ready. */
export function configureChromium(): void {
  // localStorage reaches the disk within a second, instead of five or more.
  app.commandLine.appendSwitch('enable-aggressive-domstorage-flushing');
  // Otherwise Chromium drops input that comes before a new page has first been drawn.
  app.commandLine.appendSwitch('allow-pre-commit-input');
  // macOS reports a hidden or covered window as occluded, and Chromium would slow its page.
  app.commandLine.appendSwitch('disable-backgrounding-occluded-windows');
  // In a build that is not packaged, Electron would run a check of its own in every site, and log to its console.
  process.env.ELECTRON_DISABLE_SECURITY_WARNINGS = 'true';
  // With RenderDocument, each navigation leaves one more copy of Perch's isolated world in every later document.
  const off = [app.commandLine.getSwitchValue('disable-features'), 'RenderDocument', 'PaintHolding'];
  // Electron adds this feature to the list. The first mention counts, and a * keeps Chromium's default, which is on.
  app.commandLine.appendSwitch('disable-features', [...off, '*LocalNetworkAccessChecks'].filter(Boolean).join());
  const sockets = ['WebSockets', 'WebTransport', 'WebRTC'].map((kind) => `LocalNetworkAccessChecks${kind}`);
  const on = [app.commandLine.getSwitchValue('enable-features'), ...sockets];
  app.commandLine.appendSwitch('enable-features', on.filter(Boolean).join());
  // With V8's own first threshold, a renderer keeps some hundred past documents before it first collects any.
  const v8 = [app.commandLine.getSwitchValue('js-flags'), '--initial-old-space-size=8'];
  app.commandLine.appendSwitch('js-flags', v8.join(' ').trim());
  // Chromium looks for a keyring only on desktops that it knows by name. KDE has a wallet of its own.
  const { DBUS_SESSION_BUS_ADDRESS = '', XDG_CURRENT_DESKTOP = '', KDE_FULL_SESSION } = process.env;
  const mayHaveKeyring =
    DBUS_SESSION_BUS_ADDRESS.startsWith('unix:') && !/KDE/.test(XDG_CURRENT_DESKTOP) && !KDE_FULL_SESSION;
  if (process.platform === 'linux' && mayHaveKeyring && !app.commandLine.hasSwitch('password-store'))
    app.commandLine.appendSwitch('password-store', 'gnome-libsecret');
  app.on('session-created', (session) => {
    // Left on, the spell checker fetches a dictionary from Google.
    session.setSpellCheckerEnabled(false);
    session.setSpellCheckerLanguages([]);
  });
  // With no listener, Electron would hand a site the user's first certificate.
  app.on('select-client-certificate', (event, _contents, _url, _certificates, choose) => {
    event.preventDefault();
    choose();
  });
  // Otherwise Electron builds a menu of its own as it starts.
  Menu.setApplicationMenu(null);
  // With no listener, the app would end with its last tab.
  app.on('window-all-closed', () => undefined);
}
