import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type Tool as ListedTool,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import packageJson from '../../package.json' with { type: 'json' };
import type { Caller } from '../core/caller.ts';
import { clip } from '../core/text.ts';
import { ignore } from '../core/waiting.ts';
import { tools } from '../tools/index.ts';
import type { Calls } from '../calls/calls.ts';
import { INSTRUCTIONS, listingOf } from './listing.ts';
import { resultOf } from './result.ts';

const PROGRESS_EVERY_MS = 1000;

let listings: ListedTool[] | undefined;
const allListings = (): ListedTool[] => (listings ??= tools.map(listingOf));

/** The SDK would otherwise set one up for each connection, though only a server that asks its client needs it. */
const jsonSchemaValidator: Pick<AjvJsonSchemaValidator, 'getValidator'> = {
  getValidator: (schema) => new AjvJsonSchemaValidator().getValidator(schema),
};

/** One server for one connection. The listener that made `caller` has settled whether it is local. */
export function createServer(calls: Calls, caller: Caller): Server {
  const server = new Server(
    { name: 'perch', title: 'Perch', version: packageJson.version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS, jsonSchemaValidator },
  );
  const learnName = (): void => {
    const name = server.getClientVersion()?.name.trim();
    if (caller.kind === 'local' && name) caller.name = clip(name, 100).toWellFormed();
  };
  server.oninitialized = () => {
    learnName();
    if (caller.kind === 'local') calls.connect(caller);
  };

  server.setRequestHandler(ListToolsRequestSchema, () => {
    const enabled = calls.enabledTools().map(({ name }) => name);
    return { tools: allListings().filter(({ name }) => enabled.includes(name)) };
  });

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    learnName();
    // The bridge asks for the list after a first call, which spends most of its time waiting for a renderer.
    if (!listings) setImmediate(allListings);
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    let seconds = 0;
    let latest: string | undefined;
    const report = (message: string): void => {
      if (progressToken === undefined) return;
      sendNotification({
        method: 'notifications/progress',
        params: { progressToken, progress: ++progress, message },
      }).catch(ignore);
    };
    const ticker = setInterval(
      () => report(latest ?? `${params.name} has been waiting for ${++seconds} s`),
      PROGRESS_EVERY_MS,
    );
    const onProgress = (message: string): void => report((latest = message));
    const answer = await calls.run(caller, params.name, params.arguments ?? {}, signal, { onProgress });
    clearInterval(ticker);
    return resultOf(
      tools.find(({ name }) => name === params.name),
      answer,
      params.arguments ?? {},
    );
  });
  return server;
}
