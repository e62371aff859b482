import perchPackage from '#package.json' with { type: 'json' };
import { Failure } from '#app/base/failure.ts';
import { lineOf, type Message } from '../bridge/messages.ts';
import { readLines } from './lines.ts';
import type { Readable, Writable } from 'node:stream';

const PROTOCOL_VERSION = '2025-11-25';

export interface McpPeer {
  input: Readable;
  output: Writable;
  whyClosed(): Promise<string>;
}

export type McpRequest = <Result>(method: string, params?: object) => Promise<Result>;

/** Just enough of a client for one call. Loading the SDK's would take longer than most calls do. */
export async function greet(peer: McpPeer, name: string): Promise<McpRequest> {
  const waiting = new Map<unknown, (answer: Message) => void>();
  readLines(peer.input, (line) => {
    const message = JSON.parse(line) as Message;
    if (!message.method) waiting.get(message.id)?.(message);
  });
  const closed = new Promise<undefined>((resolve) => peer.input.once('close', () => resolve(undefined)));

  const request: McpRequest = async <Result>(method: string, params = {}) => {
    const id = waiting.size + 1;
    const answered = new Promise<Message>((resolve) => waiting.set(id, resolve));
    peer.output.write(`${lineOf({ id, method, params })}\n`);
    const answer = await Promise.race([answered, closed]);
    if (!answer) throw new Failure('app_stopped', await peer.whyClosed());
    if (answer.error) throw new Failure('protocol_error', answer.error.message);
    return answer.result as Result;
  };

  const clientInfo = { name, version: perchPackage.version };
  await request('initialize', { protocolVersion: PROTOCOL_VERSION, capabilities: {}, clientInfo });
  peer.output.write(`${lineOf({ method: 'notifications/initialized' })}\n`);
  return request;
}
