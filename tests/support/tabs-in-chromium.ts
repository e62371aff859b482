/**
 * Loaded into the app's main process before Perch, to try Perch's page scripts on an engine that no Electron here has.
 * Each tab's DevTools traffic goes to a page of the Chromium whose command line is in PERCH_TEST_CHROMIUM, and that
 * page's navigation is told as the tab's own. Titles, dialogs, downloads, PDFs, popups, cookies and the fence are not carried.
 */
import { spawn } from 'node:child_process';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { WebContents } from 'electron';
import type { Loose } from './rig.ts';

const { app, webContents }: typeof import('electron') = process
  .getBuiltinModule('module')
  .createRequire(import.meta.url)('electron');

const [program, ...switches] = JSON.parse(process.env.PERCH_TEST_CHROMIUM!);
const profile = `--user-data-dir=${join(process.env.PERCH_HOME!, 'engine')}`;
// It ends when its pipe does.
const chromium = spawn(program, [...switches, profile, '--remote-debugging-pipe'], {
  stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
});
const replies = new EventEmitter();
/** Who hears the events of each of Chromium's sessions. */
const pages = new Map<string, Page>();
let [lastId, unread] = [0, ''];

(chromium.stdio[4] as Readable).setEncoding('utf8').on('data', (chunk) => {
  const lines = (unread + chunk).split('\0');
  unread = lines.pop()!;
  // Each in a turn of its own, as Electron's debugger gives them.
  for (const line of lines) setImmediate(receive, line);
});

function receive(line: string) {
  const page = pages.get(JSON.parse(line).sessionId);
  const message = JSON.parse(page ? line.replaceAll(page.targetId, page.tabId) : line);
  if (message.id) return void replies.emit(String(message.id), message);
  if (page && message.method === 'Target.attachedToTarget') pages.set(message.params.sessionId, page);
  page?.hear(message);
}

function send(method: string, params: object = {}, sessionId?: string): Promise<Loose> {
  const page = pages.get(sessionId!);
  const line = JSON.stringify({ id: ++lastId, method, params, sessionId });
  (chromium.stdio[3] as Writable).write(`${page ? line.replaceAll(page.tabId, page.targetId) : line}\0`);
  return new Promise((resolve, reject) =>
    replies.once(String(lastId), ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result))),
  );
}

/** A page of Chromium's, which goes by the id of the tab that it stands for. */
class Page {
  tabId: string;
  targetId = '';
  sessionId = '';
  #tab: WebContents;
  #listener: EventEmitter;
  #url = 'about:blank';
  #status = 0;
  #netError = '';

  constructor(tabId: string, listener: EventEmitter) {
    this.tabId = tabId;
    this.#tab = webContents.fromDevToolsTargetId(tabId)!;
    this.#listener = listener;
  }

  async open() {
    ({ targetId: this.targetId } = await send('Target.createTarget', { url: 'about:blank', newWindow: true }));
    ({ sessionId: this.sessionId } = await send('Target.attachToTarget', { targetId: this.targetId, flatten: true }));
    pages.set(this.sessionId, this);
    const screen = { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false };
    await send('Emulation.setDeviceMetricsOverride', screen, this.sessionId);
    this.#tab.getURL = () => this.#url;
    this.#tab.getTitle = () => '';
    this.#tab.reload = () => void send('Page.reload', {}, this.sessionId);
    this.#tab.once('destroyed', () => void send('Target.closeTarget', { targetId: this.targetId }));
    return { sessionId: this.sessionId };
  }

  hear({ method, params, sessionId }: Loose) {
    if (sessionId === this.sessionId && (params.frameId ?? params.frame?.id ?? this.tabId) === this.tabId)
      this.#tellNavigation(method, params);
    this.#listener.emit('message', {}, method, params, sessionId);
  }

  #tellNavigation(method: string, { url, frame, type, response, navigationType, errorText }: Loose) {
    const tab = this.#tab as EventEmitter;
    const isSameDocument = /sameDocument/i.test(navigationType);
    switch (method) {
      case 'Page.frameStartedNavigating':
        return tab.emit('did-start-navigation', { url, isMainFrame: true, isSameDocument });
      case 'Network.responseReceived':
        return type === 'Document' && (this.#status = response.status);
      case 'Network.loadingFailed':
        return type === 'Document' && (this.#netError = errorText.replace('net::', ''));
      case 'Page.frameNavigated':
        if (frame.unreachableUrl) return tab.emit('did-fail-load', {}, -2, this.#netError, frame.unreachableUrl, true);
        return tab.emit('did-navigate', {}, (this.#url = frame.url + (frame.urlFragment ?? '')), this.#status);
      case 'Page.navigatedWithinDocument':
        return tab.emit('did-navigate-in-page', {}, (this.#url = url), true);
      case 'Page.domContentEventFired':
        return tab.emit('dom-ready');
      case 'Page.loadEventFired':
        return tab.emit('did-finish-load');
      case 'Page.frameStoppedLoading':
        return tab.emit('did-stop-loading');
      default:
        return undefined;
    }
  }
}

app.on('web-contents-created', (_event, { debugger: own }) => {
  const sendToElectron = own.sendCommand.bind(own);
  own.sendCommand = (method, params, sessionId) => {
    if (sessionId) return send(method, params, sessionId);
    return method === 'Target.attachToTarget' ? new Page(params.targetId, own).open() : sendToElectron(method, params);
  };
});
