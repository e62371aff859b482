/**
 * Polyfills WebMCP where Chromium lacks it. The polyfill is installed only when a page reads `document.modelContext`.
 */
import { initializeWebMCPPolyfill } from '@mcp-b/webmcp-polyfill';
import { TOOLS_READY, TOOLS_READY_MS } from '#app/contract/page-site-tools.ts';

interface Options {
  signal?: AbortSignal;
}
interface Tool {
  name: string;
  execute: (input: object, options: Required<Options>) => unknown;
}
/**
 * The polyfill library. It validates and lists tools, and derives them from forms, but calls them as in an older draft.
 */
interface Registry extends EventTarget {
  registerTool(tool: Tool, options?: Options): Promise<void>;
  getTools(options?: object): Promise<object[]>;
  executeTool(tool: Pick<Tool, 'name'>, json: string, options: Options): Promise<string>;
}

export function offerModelContext(): void {
  if (!isSecureContext) return;
  if ('modelContext' in document) return trackReadiness(Reflect.get(window, 'ModelContext') as typeof EventTarget);
  let context: ModelContext | undefined;
  const get = (): ModelContext => (context ??= setUp(offer));
  const offer = (): void => void Object.defineProperty(Document.prototype, 'modelContext', { configurable: true, get });
  offer();
}

/** The library installs its own `modelContext`, so `offer` is called afterwards to restore the wrapper. */
function setUp(offer: () => void): ModelContext {
  Reflect.deleteProperty(Document.prototype, 'modelContext');
  // WebMCP requires this. It is true by default in Chrome, but false in Electron.
  Object.defineProperty(window, 'originAgentCluster', { configurable: true, value: true });
  initializeWebMCPPolyfill();
  const context = new ModelContext(Reflect.get(document, 'modelContext') as Registry);
  Reflect.deleteProperty(navigator, 'modelContext');
  Reflect.set(window, 'ModelContext', ModelContext);
  trackReadiness(ModelContext);
  offer();
  return context;
}

/** Replaces `waitForToolsUntil`, because the native one gives scripts no way to learn when the wait is over. */
function trackReadiness({ prototype }: { prototype: object }): void {
  const pending = new Set<Promise<unknown>>();
  Object.assign(prototype, {
    waitForToolsUntil(registering: unknown): void {
      const wait: Promise<unknown> = unlessAborted(Promise.resolve(registering), AbortSignal.timeout(TOOLS_READY_MS))
        .catch(() => undefined)
        .then(() => pending.delete(wait));
      pending.add(wait);
    },
    async [Symbol.for(TOOLS_READY)](): Promise<void> {
      while (pending.size > 0) await Promise.all(pending);
    },
  });
}

function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason as Error));
    work.then(resolve, reject);
  });
}

class ModelContext extends EventTarget {
  ontoolchange = null;
  ontoolactivated = null;
  ontoolcancel = null;
  readonly #registry: Registry;
  /** The tools that scripts registered. All others are forms. */
  readonly #callbacks = new Map<string, Tool['execute']>();

  constructor(registry: Registry) {
    super();
    this.#registry = registry;
    for (const type of ['toolchange', 'toolactivated', 'toolcancel'])
      this.addEventListener(type, (event) =>
        (Reflect.get(this, `on${type}`) as EventListener | null)?.call(this, event),
      );
    registry.addEventListener('toolchange', () => this.dispatchEvent(new Event('toolchange')));
    addEventListener('toolactivated', (event) => this.#fire(event.type, Reflect.get(event, 'toolName') as string));
  }

  async registerTool(tool: Tool, options?: Options): Promise<void> {
    const { name, execute } = tool;
    await this.#registry.registerTool(tool, options);
    this.#callbacks.set(name, execute);
    options?.signal?.addEventListener('abort', () => this.#callbacks.delete(name));
  }

  getTools(options?: object): Promise<object[]> {
    return this.#registry.getTools(options);
  }

  async executeTool(tool: Pick<Tool, 'name'>, input: unknown = {}, options?: Options): Promise<string> {
    if (typeof input !== 'object' || input === null) throw new TypeError('The input of a tool must be an object.');
    const signal = AbortSignal.any(options?.signal ? [options.signal] : []);
    signal.throwIfAborted();
    const json = JSON.stringify(input);
    const execute = this.#callbacks.get(tool.name);
    const cancel = (): void => this.#fire('toolcancel', tool.name);
    signal.addEventListener('abort', cancel);
    try {
      if (!execute) return await this.#registry.executeTool(tool, json, { signal });
      this.#fire('toolactivated', tool.name);
      const result = await unlessAborted(Promise.try(execute, JSON.parse(json) as object, { signal }), signal);
      return typeof result === 'string' || result === undefined ? String(result) : JSON.stringify(result);
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }

  #fire(type: string, toolName: string): void {
    this.dispatchEvent(Object.assign(new Event(type), { toolName }));
  }
}
