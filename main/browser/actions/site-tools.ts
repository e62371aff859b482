/** The tools that a page offers through WebMCP. They run in the page's own world, so their output is untrusted. */
import { LIMITS } from '#app/contract/limits.ts';
import { TOOLS_READY, TOOLS_READY_MS } from '#app/contract/page-site-tools.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import {
  checkArguments,
  namesOf,
  parseSiteToolResult,
  parseSiteTools,
  type SiteTool,
} from '#app/interfaces/site-tools.ts';
import { clip, quote } from '#app/base/text.ts';
import { ignore, within } from '#app/base/async.ts';
import { requirePage } from '../reading/reading.ts';
import type { Reply } from '../tab/cdp.ts';
import type { PageCall } from '../tab/page-call.ts';
import { describeException } from '../tab/traffic.ts';
import { act } from './action.ts';
import { scriptResult } from './evaluate.ts';

const NOTE_MS = 250;
const MAX_SENT_CHARS = 1_000_000;
const FORM_NOT_SUBMITTED = 'The tool filled its form, and leaves the sending to you: click its button.';

interface PageTool {
  name: string;
  description: string;
  inputSchema?: object | null;
}
interface ModelContext extends EventTarget {
  getTools(): Promise<PageTool[]>;
  executeTool(tool: PageTool | undefined, input: unknown): Promise<string | null>;
}

type InPage<Args extends string[]> = (context: ModelContext | undefined, ...args: Args) => Promise<string | null>;

/**
 * An expression for the browser's own `modelContext`, since a library may shadow it on the document. Reading the
 * property initialises it, so that is avoided on pages that have no tools.
 */
const MODEL_CONTEXT = `('ModelContext' in window || document.querySelector('form[toolname]')
  ? Reflect.get(Document.prototype, 'modelContext', document) : undefined)`;

const listInPage: InPage<[]> = async (context) =>
  JSON.stringify(
    ((await context?.getTools()) ?? []).map(({ name, description, inputSchema }) => ({
      name,
      description,
      input: JSON.stringify(inputSchema ?? {}),
    })),
  );

/** Returns `null` if the tool is a form that has been filled in and now waits to be submitted. */
const callInPage: InPage<[name: string, input: string]> = async (context, name, input) => {
  if (!context) throw new Error('It offers no tools any more.');
  const tool = (await context.getTools()).find((each) => each.name === name);
  const waits = document.querySelector(`form[toolname="${name}"][tooldescription]:not([toolautosubmit])`);
  const filled = new Promise<null>(
    (resolve) => waits && context.addEventListener('toolactivated', () => resolve(null)),
  );
  return Promise.race([context.executeTool(tool, JSON.parse(input)).then((result) => result ?? ''), filled]);
};

function expressionOf<Args extends string[]>(work: InPage<Args>, ...args: Args): string {
  const call = `(${work.toString()})(${MODEL_CONTEXT}, ...${JSON.stringify(args)})`;
  return `${call}.then((text) => text?.slice(0, ${MAX_SENT_CHARS}))`;
}

function listTools(call: PageCall): Promise<string | null> {
  return call.send('Runtime.evaluate', { expression: expressionOf(listInPage), awaitPromise: true }).then(textIn);
}

function textIn({ result, exceptionDetails }: Reply<'Runtime.evaluate'>): string | null {
  if (exceptionDetails)
    throw new Failure(
      'site_tool_failed',
      `The page threw ${quote(describeException(exceptionDetails), 500)}. web_read shows what it has done.`,
    );
  return typeof result.value === 'string' ? result.value : null;
}

export async function siteTools(call: PageCall): Promise<SiteTool[]> {
  await requirePage(call);
  const ready = `${MODEL_CONTEXT}?.[Symbol.for('${TOOLS_READY}')]?.()`;
  await within(TOOLS_READY_MS, call.send('Runtime.evaluate', { expression: ready, awaitPromise: true }));
  const json = await within(LIMITS.scriptMs, listTools(call));
  if (json === undefined) throw new Failure('timeout', 'The page does not say what tools it has. Work it by hand.');
  return parseSiteTools(json ?? '');
}

/** The note on a page's tools for a navigation's answer. It does not wait for a busy page. */
export async function noteOfSiteTools(call: PageCall): Promise<string[]> {
  const tools = parseSiteTools((await within(NOTE_MS, listTools(call).catch(ignore))) ?? '');
  return tools.length > 0 ? [`For web_site_tool, the page offers ${namesOf(tools)}.`] : [];
}

export async function callSiteTool(
  call: PageCall,
  name: string,
  input: Record<string, unknown>,
): Promise<Effects & { result?: string }> {
  let result: string | undefined;
  const facts = [
    { name: 'Tool', value: name },
    { name: 'Arguments', value: JSON.stringify(input) },
  ];
  const effects = await act(call, {
    async ready() {
      const tools = await siteTools(call);
      const tool = tools.find((each) => each.name === name);
      const offers = tools.length > 0 ? `It offers ${namesOf(tools)}.` : 'It offers none; use web_read and web_click.';
      if (!tool) throw new Failure('not_found', `The page has no tool ${quote(name)}. ${offers}`);
      checkArguments(tool, input);
    },
    describe: () => ({
      did: `Used the site's tool "${name}"`,
      asks: { verbPhrase: `use the site's tool ${name}`, facts },
    }),
    send: async (_, { input: pageInput, note, waitForEffects }) =>
      pageInput.script(`await ${expressionOf(callInPage, name, JSON.stringify(input))}`, async (reply) => {
        const answer = await scriptResult(call, 'The tool was called, but', reply.then(textIn));
        if (answer === undefined) return note('The page left before the tool had answered.');
        if (answer === null) {
          await waitForEffects();
          return note(
            pageInput.action.writes.length > 0 ? FORM_NOT_SUBMITTED : `${FORM_NOT_SUBMITTED} Nothing was sent yet.`,
          );
        }
        const { text, failed } = parseSiteToolResult(answer);
        if (failed) throw new Failure('site_tool_failed', `The tool says ${quote(text, 1000)}.`);
        if (text !== 'undefined') result = clip(text, LIMITS.answerChars);
        if (text.length > LIMITS.answerChars) note(`The result was cut to ${LIMITS.answerChars} characters.`);
      }),
  });
  return { result, ...effects };
}
