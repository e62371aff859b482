import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema, type Request } from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { INSTRUCTIONS } from './listing.ts';
import { SERVER_INFO, type ToolService } from './tool-service.ts';

/** The SDK would otherwise set one up for each connection, though only a server that asks its client needs it. */
const jsonSchemaValidator: Pick<AjvJsonSchemaValidator, 'getValidator'> = {
  getValidator: (schema) => new AjvJsonSchemaValidator().getValidator(schema),
};

/** A server for one connection, in the revisions that open with `initialize`. `admit` throws to refuse a request. */
export function createServer(service: ToolService, admit?: (request: Request) => void): Server {
  const server = new Server(SERVER_INFO, {
    capabilities: { tools: {} },
    instructions: INSTRUCTIONS,
    jsonSchemaValidator,
  });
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
