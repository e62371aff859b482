import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema, type Request } from '@modelcontextprotocol/sdk/types.js';
import { INSTRUCTIONS } from './listing.ts';
import { SERVER_INFO, type ToolService } from './tool-service.ts';

export const SERVER_OPTIONS = { capabilities: { tools: {} }, instructions: INSTRUCTIONS };

/** The SDK's own is Ajv, which the build leaves out: only a server that asks its client for input needs one. */
const jsonSchemaValidator = {
  getValidator(): never {
    throw new Error('Perch asks its clients for no input.');
  },
};

/** A server for one connection, in the revisions that open with `initialize`. `admit` throws to refuse a request. */
export function createServer(service: ToolService, admit?: (request: Request) => void): Server {
  const server = new Server(SERVER_INFO, { ...SERVER_OPTIONS, jsonSchemaValidator });
  server.setRequestHandler(ListToolsRequestSchema, (request) => {
    admit?.(request);
    return service.list();
  });
  server.setRequestHandler(CallToolRequestSchema, (request, { signal, sendNotification }) => {
    admit?.(request);
    return service.call(request.params, signal, sendNotification);
  });
  return server;
}
