// The limit for any program on Electron: an MCP server that loads, clicks and gives innerText, and checks nothing.
import { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { app, BrowserWindow } from 'electron';

const windows = new Map();

async function pageOf(session = 'default') {
  await app.whenReady();
  if (!windows.has(session)) {
    const webPreferences = { partition: `persist:${session}`, backgroundThrottling: false, spellcheck: false };
    const window = new BrowserWindow({ width: 1280, height: 800, show: false, webPreferences });
    window.webContents.session.setSpellCheckerLanguages([]);
    window.webContents.debugger.attach();
    windows.set(session, window);
  }
  return windows.get(session).webContents;
}

const tools = {
  open: (page, { url }) => page.loadURL(url),
  async click(page, { selector }) {
    const box = await page.executeJavaScript(
      `document.querySelector(${JSON.stringify(selector)}).getBoundingClientRect().toJSON()`,
    );
    const press = { x: box.x + 2, y: box.y + 2, button: 'left', clickCount: 1 };
    for (const type of ['mousePressed', 'mouseReleased'])
      await page.debugger.sendCommand('Input.dispatchMouseEvent', { type, ...press });
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'bare', version: '1' },
  }),
  'tools/list': () => ({ tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })) }),
  async 'tools/call'({ name, arguments: input }) {
    const page = await pageOf(input.session);
    await tools[name](page, input);
    return { content: [{ type: 'text', text: await page.executeJavaScript('document.body.innerText') }] };
  },
};

// Electron's own process.stdin is always at its end.
createInterface(new Socket({ fd: 0 }))
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: await methods[method](params) }));
  })
  .on('close', () => app.exit());
