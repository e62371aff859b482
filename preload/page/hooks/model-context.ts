/** In the page's world: WebMCP, where this Chromium lacks it. It is set up only for a page that asks for it. */
import { initializeWebMCPPolyfill } from '@mcp-b/webmcp-polyfill';

interface Context {
  registerTool(tool: { name: string }, options?: { signal?: AbortSignal }): Promise<void>;
}

export function offerModelContext(): void {
  if (!isSecureContext || 'modelContext' in document) return;
  const owners = [Document.prototype, Navigator.prototype];
  const get = (): Context | undefined => {
    for (const owner of owners) Reflect.deleteProperty(owner, 'modelContext');
    // WebMCP refuses to work without this. It is Chrome's default, but Electron has it false.
    Object.defineProperty(window, 'originAgentCluster', { configurable: true, value: true });
    initializeWebMCPPolyfill({ installTestingShim: true });
    const context = Reflect.get(document, 'modelContext') as Context | undefined;
    return context && withEarlierDraft(context);
  };
  for (const owner of owners) Object.defineProperty(owner, 'modelContext', { configurable: true, get });
}

/** A page written for an earlier draft calls these once it has found `modelContext`, and would break without them. */
function withEarlierDraft(context: Context): Context {
  const register = context.registerTool.bind(context);
  const registered = new Map<string, AbortController>();
  const registerTool: Context['registerTool'] = (tool, options) => {
    const removal = new AbortController();
    const signal = AbortSignal.any([removal.signal, ...(options?.signal ? [options.signal] : [])]);
    registered.set(tool.name, removal);
    return register(tool, { ...options, signal });
  };
  const clearContext = (): void => registered.forEach((removal) => removal.abort());
  return Object.assign(context, {
    registerTool,
    clearContext,
    unregisterTool: (name: string) => registered.get(name)?.abort(),
    provideContext({ tools = [] }: { tools?: { name: string }[] } = {}) {
      clearContext();
      for (const tool of tools) registerTool(tool).catch(() => undefined);
    },
  });
}
