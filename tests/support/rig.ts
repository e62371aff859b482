import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import type { JsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/types.js';
import type { ElectronApplication } from 'playwright-core';
import { electronCommand } from '#app/cli/runtime/electron.ts';
import { findHome, type Home } from '#app/files/home.ts';

// oxlint-disable-next-line typescript/no-explicit-any
export type Loose = any;

/** Waits for a state that raises no event that a test can hear. */
export async function eventually<Value>(look: () => Value | Promise<Value>, what = look.toString()) {
  const end = Date.now() + 30_000;
  for (;;) {
    const value = await look();
    if (value) return value as NonNullable<Value>;
    assert.ok(Date.now() < end, `This never came true: ${what}`);
    await delay(25);
  }
}

const ajv = new AjvJsonSchemaValidator();
const validators = new Map<string, JsonSchemaValidator<Loose>>();
/** The SDK's own, but each schema is compiled once, when it is first needed, instead of all for every client. */
const jsonSchemaValidator = {
  getValidator: (schema: object) => (answer: unknown) => {
    const key = JSON.stringify(schema);
    if (!validators.has(key)) validators.set(key, ajv.getValidator(schema));
    return validators.get(key)!(answer);
  },
};

/** A real MCP client. It has listed the tools, so the SDK checks each answer against its output schema. */
export class Agent {
  readonly client: Client;

  static async over(transport: Transport, name = 'Test app') {
    const agent = new Agent(new Client({ name, version: '1' }, { jsonSchemaValidator }));
    await agent.client.connect(transport);
    await agent.client.listTools();
    return agent;
  }

  constructor(client: Client) {
    this.client = client;
  }

  /** The structured answer, with the text content as `text` and the whole result as `raw` (both not enumerable). */
  async call(name: string, input: object = {}, options?: RequestOptions): Promise<Loose> {
    const raw: Loose = await this.client.callTool({ name, arguments: { ...input } }, undefined, options);
    const text = raw.content.find((block: Loose) => block.type === 'text').text;
    return Object.defineProperties({ ...raw.structuredContent }, { text: { value: text }, raw: { value: raw } });
  }

  async ok(name: string, input: object = {}) {
    const answer = await this.call(name, input);
    assert.match(answer.text, /^ok: true/, `${name} ${JSON.stringify(input)}\n${answer.text}`);
    return answer;
  }

  async fails(error: string, name: string, input: object = {}) {
    const answer = await this.call(name, input);
    assert.equal(answer.error, error, answer.text);
    assert.deepEqual([answer.ok, answer.raw.isError], [false, true]);
    return answer;
  }

  async read(input: object = {}): Promise<string> {
    return (await this.ok('web_read', input)).content;
  }

  close() {
    return this.client.close();
  }
}

interface Options {
  /** Starts the app under Playwright, as `rig.electron`, so that a test can play the person. */
  driven?: boolean;
  /** Chromium's own switches. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

/** The real app, in a home of its own. */
export class Rig {
  readonly home: Home = findHome(mkdtempSync(join(tmpdir(), 'perch-')));
  readonly dataFolder = `${this.home.root}-data`;
  options: Options;
  process!: ChildProcess;
  electron!: ElectronApplication;
  stderr = '';

  static async start(options: Options = {}) {
    const rig = new Rig(options);
    await rig.launch();
    return rig;
  }

  constructor(options: Options = {}) {
    this.options = options;
  }

  async launch() {
    const command = await electronCommand();
    const { PERCH_TEST_CHROMIUM } = { ...process.env, ...this.options.env };
    const engine = PERCH_TEST_CHROMIUM ? ['-r', join(import.meta.dirname, 'tabs-in-chromium.ts')] : [];
    const args = [...engine, ...(this.options.args ?? []), ...command.args, '--background'];
    // A Trash of its own.
    const XDG_DATA_HOME = this.dataFolder;
    const env = { ...command.env, XDG_DATA_HOME, ...this.options.env, PERCH_HOME: this.home.root } as Record<
      string,
      string
    >;
    if (this.options.driven) {
      // Loaded here, since it takes a second that most test files can save.
      const { _electron } = await import('playwright-core');
      this.electron = await _electron.launch({ executablePath: command.executable, args, env, colorScheme: null });
      // With no listener, Playwright would dismiss every page's dialogs itself.
      this.electron.context().on('dialog', () => undefined);
      this.process = this.electron.process();
    } else this.process = spawn(command.executable, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
    const child = this.process;
    const endWithUs = () => child.kill('SIGKILL');
    process.setMaxListeners(0).once('exit', endWithUs);
    child.once('exit', () => process.off('exit', endWithUs));
    this.process.stderr!.on('data', (chunk) => (this.stderr += chunk));
    await eventually(() => {
      assert.equal(this.process.exitCode, null, this.stderr);
      return this.command('app.status').catch(() => undefined);
    });
  }

  /** A local caller. */
  async connect(name?: string) {
    const socket = connect(this.home.mcpSocket).on('error', () => undefined);
    const transport = new StdioServerTransport(socket, socket);
    const close = transport.close.bind(transport);
    socket.once('close', close);
    transport.close = async () => {
      // Not events.once: it would reject when a call that is under way writes to the ended socket.
      if (!socket.destroyed) await new Promise((closed) => socket.end().once('close', closed));
    };
    return Agent.over(transport, name);
  }

  /** What the person asks through the control socket. */
  async command(command: string, input: object = {}): Promise<Loose> {
    const socket = connect(this.home.controlSocket);
    socket.write(`${JSON.stringify({ command, input })}\n`);
    const reply = JSON.parse(await text(socket));
    if (!reply.ok) throw Object.assign(new Error(reply.message), { code: reply.error });
    return reply.result;
  }

  set(key: string, value: unknown) {
    return this.command('settings.set', { key, value });
  }

  async quit() {
    if (this.process.exitCode !== null || this.process.signalCode !== null) return;
    const ended = once(this.process, 'exit');
    await this.command('app.quit').catch(() => this.process.kill('SIGKILL'));
    await ended;
  }

  /** As a crash would. */
  async kill() {
    const ended = once(this.process, 'exit');
    process.kill((await this.command('app.status')).pid, 'SIGKILL');
    await ended;
  }

  [Symbol.asyncDispose]() {
    return this.stop();
  }

  async stop() {
    await this.quit();
    for (const folder of [this.home.root, this.home.socketFolder, this.dataFolder])
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
