import { join } from 'node:path';
import { app } from 'electron';
import type { commands, Handlers } from '#app/contract/commands.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import type { Status } from '#app/contract/status.ts';
import { Connector } from '#app/connector/index.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import type { Home } from '#app/files/home.ts';
import { readSetting } from '#app/settings/edit.ts';
import { within } from '#app/base/async.ts';
import { Calls } from '#app/calls/calls.ts';
import { cacheHandshake } from '#app/mcp/handshake.ts';
import { serveLocalCaller } from '#app/mcp/local-listener.ts';
import { toolService } from '#app/mcp/tool-service.ts';
import { Oversight } from '#app/oversight/index.ts';
import { Recipes } from '#app/recipes/recipes.ts';
import { startChores, type ChoreHandlers } from '#app/schedules/index.ts';
import { SettingsStore } from '#app/settings/settings-store.ts';
import { tools } from '#app/tools/index.ts';
import { canEncrypt } from './browser/profile/keychain.ts';
import { personCommands } from './browser/sessions/person-commands.ts';
import { Sessions } from './browser/sessions/sessions.ts';
import { missingPrivateParts } from './browser/tab/private-electron.ts';
import { serveCommand } from './control.ts';
import { parseInUtilityProcesses } from './parser-launcher.ts';
import type { SocketListener } from './socket-listener.ts';
import { stayAwakeDuring } from './stay-awake.ts';
import { HomeStorage } from './storage.ts';
import { HandOverController } from './ui/hand-over.ts';
import { startUi } from './ui/index.ts';
import { openAtLogin } from './ui/open-at-login.ts';

const SAVE_AT_QUIT_MS = 5000;
/** If the keyring takes longer than this, it is showing a prompt, and callers are told so. */
const KEY_MS = 3000;

export async function start(
  home: Home,
  listeners: { mcp: SocketListener; control: SocketListener },
  background: boolean,
): Promise<void> {
  parseInUtilityProcesses();
  const toolNames = tools.map(({ name }) => name);
  const storage = new HomeStorage(home.root);
  const settings = new SettingsStore(storage, toolNames);
  const oversight = new Oversight({ storage, settings });
  const sessions = new Sessions({
    storage,
    settings,
    present: (handOver) => new HandOverController(handOver, handOver.tab, settings),
    onDeleted(name) {
      chores.forget(({ session }) => sessionKey(session) === sessionKey(name));
      return oversight.forgetActions(name);
    },
  });
  const recipes = new Recipes((name, maySee) => sessions.require(name, maySee).folder);
  const calls = new Calls({
    browser: sessions,
    recipes,
    gate: oversight.gate,
    confirmer: oversight.changes,
    log: oversight.log,
    settings,
  });

  const appFile = app.isPackaged ? process.execPath : join(app.getAppPath(), 'dist/main/boot.js');
  const saveHandshake = cacheHandshake({ home, appFile, storage, settings, calls });

  app.dock?.hide();
  let encrypted = false;
  let encrypting: Promise<void> | undefined;
  const encrypt = async (): Promise<void> => {
    encrypted = (await canEncrypt()) && (await sessions.encryptCookies());
    sessions.changed();
  };
  const askForKey = (): Promise<unknown> => within(KEY_MS, (encrypting ??= encrypt()));
  if (app.isPackaged) await within(KEY_MS, canEncrypt());
  if (process.platform === 'darwin') stayAwakeDuring(calls);
  listeners.mcp.serveWith((socket) => void serveLocalCaller(socket, calls));
  const connector = new Connector({
    storage,
    settings,
    serve: (caller) => toolService(calls, caller),
    onRevoke(grantId) {
      calls.stop(grantId, new Failure('not_permitted', 'The user has revoked your access.'));
      return sessions.dropRemote(grantId);
    },
    onTerms(grantId, terms) {
      calls.stop(grantId, new Failure('not_permitted', 'The user has just changed what you may do. Try again.'));
      return sessions.changeTerms(grantId, terms);
    },
    onSuccessor: (fromGrant, toGrant) => sessions.transferGrantFiles(fromGrant, toGrant),
  });
  const chores = startChores({ storage, recipes, calls, sessions, oversight });

  const status = (): Status => ({
    version: app.getVersion(),
    electron: process.versions.electron,
    pid: process.pid,
    home: home.root,
    socket: home.mcpSocket,
    packaged: app.isPackaged,
    paused: oversight.paused,
    virtual_display: process.env.PERCH_VIRTUAL_DISPLAY === '1',
    questions: oversight.approvals.length + oversight.changes.waiting.length,
    clients: calls.localCallers().map(({ name }) => name),
    open_tabs: sessions.openTabs,
    logins_encrypted: encrypted,
    cookie_store_encrypted: encrypted,
    notices: [...storage.notices],
  });
  const handlers: Omit<Handlers<typeof commands>, 'panel.open'> & ChoreHandlers = {
    ...oversight.handlers,
    ...connector.handlers,
    ...chores.handlers,
    ...personCommands(sessions, (name) => oversight.forgetSession(name)),
    'recipes.record': async (request) =>
      (await import('./ui/record-recipe.ts')).recordRecipe(request, { sessions, recipes, settings }),
    'app.status': () => askForKey().then(status),
    'app.quit': () => void setImmediate(() => app.quit()),
    'app.electronLacks': missingPrivateParts,
    'app.selfTest': async () => (await import('./self-test.ts')).selfTest(sessions),
    'settings.get': ({ key }) => settings.get(key),
    'settings.set': ({ key, value }) => settings.set(key, value),
    'settings.check': ({ key, value }) => readSetting(settings.check(key, value), key),
    'settings.liftedList': ({ key }) => settings.liftedList(key),
    'settings.allowHost': ({ session, host }) => settings.allowHost(session, host),
  };
  const ui = startUi({
    oversight,
    sessions,
    calls,
    settings,
    connector,
    chores,
    status,
    notices: storage,
    handlers,
    home,
    tools: toolNames,
  });
  listeners.control.serveWith((socket) => serveCommand(socket, { ...handlers, 'panel.open': ui.openPanel }));

  app.on(
    'second-instance',
    (_event, _argv, _folder, data) => (data as { background: boolean }).background || ui.openPanel(),
  );
  app.on('activate', () => ui.openPanel());
  app.once('before-quit', (event) => {
    event.preventDefault();
    listeners.mcp.close();
    listeners.control.close();
    saveHandshake();
    oversight.close();
    ui.close();
    // `exit` rather than `quit`, which would let a page's `beforeunload` stop it.
    const ending = [sessions.save(), connector.close(), chores.scheduler.close()];
    void within(SAVE_AT_QUIT_MS, Promise.all(ending)).finally(() => app.exit(0));
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => app.quit());

  if (!background && !openAtLogin.startedThisRun) ui.openPanel();
  await askForKey();
  if (app.isPackaged) {
    const { installLauncher } = await import('./packaged/launcher.ts');
    await installLauncher(home).catch((error: unknown) =>
      storage.notify(`The perch command could not be installed: ${messageOf(error)}`),
    );
  }
}
