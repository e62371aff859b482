import type { CallToolResult, ProgressNotification, Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import packageJson from '#package.json' with { type: 'json' };
import type { Calls } from '#app/calls/calls.ts';
import type { Caller } from '#app/interfaces/caller.ts';
import { ignore } from '#app/base/async.ts';
import { toolNamed, tools } from '#app/tools/index.ts';
import { listingOf } from './listing.ts';
import { resultOf } from './result.ts';

export const SERVER_INFO = { name: 'perch', title: 'Perch', version: packageJson.version };
const PROGRESS_EVERY_MS = 1000;

let listings: ListedTool[] | undefined;

/** The tools that are switched on. */
export function toolList(calls: Calls): { tools: ListedTool[] } {
  const enabled = calls.enabledTools().map(({ name }) => name);
  return { tools: (listings ??= tools.map(listingOf)).filter(({ name }) => enabled.includes(name)) };
}

interface CallParams {
  name: string;
  arguments?: Record<string, unknown>;
  _meta?: { progressToken?: string | number };
}

/** One caller's `tools/list` and `tools/call`, which are the same in every revision of the protocol. */
export interface ToolService {
  list(): { tools: ListedTool[] };
  call(
    params: CallParams,
    signal: AbortSignal,
    notify: (progress: ProgressNotification) => Promise<void>,
  ): Promise<CallToolResult>;
}

/** Whether `caller` is local was decided by the listener that it came through, never by a request. */
export function toolService(calls: Calls, caller: Caller): ToolService {
  return {
    list: () => toolList(calls),

    async call({ name, arguments: sent = {}, _meta }, signal, notify) {
      const progressToken = _meta?.progressToken;
      let progress = 0;
      let seconds = 0;
      let latest: string | undefined;
      const report = (message: string): void => {
        if (progressToken === undefined) return;
        const params = { progressToken, progress: ++progress, message };
        notify({ method: 'notifications/progress', params }).catch(ignore);
      };
      const ticker = setInterval(
        () => report(latest ?? `${name} has been waiting for ${++seconds} s`),
        PROGRESS_EVERY_MS,
      );
      const onProgress = (message: string): void => report((latest = message));
      const answer = await calls.run(caller, name, sent, signal, { onProgress });
      clearInterval(ticker);
      return resultOf(toolNamed(name), answer, sent);
    },
  };
}
