/** Run by ai-apps.test.ts where there is only loopback: a scripted model does one job through the AI app that is named. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { networkInterfaces } from 'node:os';
import { dirname } from 'node:path';
import { json, text } from 'node:stream/consumers';
import { tools } from '#app/tools/index.ts';
import { AI_APPS, LAST_WORDS, programOf, type Told, type ToolCall } from './ai-apps.ts';
import { perchCommand } from './command.ts';
import { Site } from './site.ts';
import { refOf } from './world.ts';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);
const app = AI_APPS.find(({ id }) => id === process.argv[2])!;
const [site, model] = [await Site.start(), await Site.start()];
const LINES = Array.from({ length: 900 }, (_, line) => `Line ${line} of the café 野菜`);
const notes = () => site.requests.flatMap(({ url }) => new URL(url, site.url).searchParams.getAll('note'));

/** What the model does, and checks, turn by turn. */
function* job(): Generator<ToolCall, void, Told> {
  const long = site.page(LINES.map((line) => `<p>${line}`).join(''));
  yield { tool: 'web_navigate', input: { url: long } };
  const first = (yield { tool: 'web_read', input: {} }).text;
  const offset = Number(/next_offset\W+(\d+)/.exec(first)?.[1]);
  const second = (yield { tool: 'web_read', input: { offset } }).text;
  assert.deepEqual((first + second).match(/Line \d+ of the café 野菜/g), LINES);
  assert.match(first, /untrusted[^]*Line 0 /);

  const saved = site.page('<title>Saved</title><p>The note was saved.');
  const url = site.page(`<form action="${saved}"><label>Note <input name=note></label><button>Save</button></form>`);
  yield { tool: 'web_navigate', input: { url } };
  const form = (yield { tool: 'web_read', input: {} }).text;
  const failure = yield { tool: 'web_type', input: { selector: refOf(form, 'Save'), text: 'a' } };
  assert.match(failure.text, /not_editable[^]*Pick a text field/);

  const { pictures } = yield { tool: 'web_screenshot', input: {} };
  assert.equal(pictures.length, 1);
  assert.match(Buffer.from(pictures[0], 'base64').toString('hex'), /^ffd8.*ffd9$/);

  const steps = [
    { tool: 'web_type', arguments: { selector: refOf(form, 'Note'), text: 'first' } },
    { tool: 'web_click', arguments: { selector: refOf(form, 'Save') } },
  ];
  assert.match((yield { tool: 'web_batch', input: { steps } }).text, /note=first/);

  const lesson = { name: 'note', description: 'Save a note', parameters: { note: 'first' } };
  assert.match((yield { tool: 'recipe_save', input: lesson }).text, /\{\{note\}\}/);
  const each = [{ note: 'Zoë & 李' }, { note: '007' }];
  assert.match((yield { tool: 'recipe_run', input: { name: 'note', each } }).text, /completed\W+2/);
  assert.deepEqual(notes(), ['first', 'Zoë & 李', '007']);
}

const turns = job();
let turn = 0;
let fault: unknown = new Error('The AI app ended before the job did.');

function nextCall(request: unknown): ToolCall | undefined {
  try {
    assert.deepEqual(app.offered(request).toSorted(), tools.map(({ name }) => name).toSorted());
    const { done, value } = turn++ === 0 ? turns.next() : turns.next(app.told(request));
    if (!done) return value;
    fault = undefined;
  } catch (error) {
    fault = error;
  }
  return undefined;
}

model.server.removeAllListeners('request').on('request', (request, response) => {
  if (!/responses|streamGenerateContent/.test(request.url!)) return void response.writeHead(404).end();
  void json(request).then((body) => {
    const events = app.reply(nextCall(body), turn).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.join(''));
  });
});

const rig = perchCommand();
try {
  const HOME = rig.scratch;
  const { args, env } = app.setUp(HOME, model.url);
  const connected = await rig.perchWith({ HOME, CODEX_HOME: undefined }, 'connect', app.id);
  assert.equal(connected.code, 0, connected.stderr);
  // As a menu-bar app would be, it is running already.
  await rig.perch('tools');
  const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
  const options = { cwd: HOME, env: { HOME, PATH, ...env }, timeout: 200_000 };
  const said = await text(spawn(programOf(app), args, { ...options, stdio: ['ignore', 'pipe', 'inherit'] }).stdout);
  assert.ifError(fault);
  assert.ok(said.includes(LAST_WORDS), said);
} finally {
  await rig.end();
  site.close();
  model.close();
}
