/** The tools that a page offers through WebMCP. They live in the page's own world, so nothing they say is trusted. */
import { LIMITS } from '#app/contract/limits.ts';
import { TOOLS_READY, TOOLS_READY_MS } from '#app/contract/page-site-tools.ts';
import { Failure } from '#app/base/failure.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { checkArguments, namesOf, resultIn, toolsIn, type SiteTool } from '#app/interfaces/site-tools.ts';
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
const FORM_WAITS = 'The tool filled its form, and leaves the sending to you: click its button.';

interface Offered {
  name: string;
  description: string;
  inputSchema?: object | null;
}
interface Context extends EventTarget {
  getTools(): Promise<Offered[]>;
  executeTool(tool: Offered | undefined, input: unknown): Promise<string | null>;
}

type InPage<Args extends string[]> = (context: Context | undefined, ...args: Args) => Promise<string | null>;

/**
 * The browser's own, since a library may put another in its place on the document. Merely to ask for it would set it
 * up, which most pages have no need of.
 */
const CONTEXT = `('ModelContext' in window || document.querySelector('form[toolname]')
  ? Reflect.get(Document.prototype, 'modelContext', document) : undefined)`;

const listInPage: InPage<[]> = async (context) =>
  JSON.stringify(
    ((await context?.getTools()) ?? []).map(({ name, description, inputSchema }) => ({
      name,
      description,
      input: JSON.stringify(inputSchema ?? {}),
    })),
  );

/** `null` if the tool is a form that now waits to be sent. */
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
  const call = `(${work.toString()})(${CONTEXT}, ...${JSON.stringify(args)})`;
  return `${call}.then((text) => text?.slice(0, ${MAX_SENT_CHARS}))`;
}

function listed(call: PageCall): Promise<string | null> {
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
  const ready = `${CONTEXT}?.[Symbol.for('${TOOLS_READY}')]?.()`;
  await within(TOOLS_READY_MS, call.send('Runtime.evaluate', { expression: ready, awaitPromise: true }));
  const json = await within(LIMITS.scriptMs, listed(call));
  if (json === undefined) throw new Failure('timeout', 'The page does not say what tools it has. Work it by hand.');
  return toolsIn(json ?? '');
}

/** For a navigation's notes. A page that is busy is not waited for. */
export async function noteOfSiteTools(call: PageCall): Promise<string[]> {
  const tools = toolsIn((await within(NOTE_MS, listed(call).catch(ignore))) ?? '');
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
    deed: () => ({ did: `Used the site's tool "${name}"`, asks: { deed: `use the site's tool ${name}`, facts } }),
    send: async (_, action) =>
      action.input.script(`await ${expressionOf(callInPage, name, JSON.stringify(input))}`, async (reply) => {
        const { note } = action;
        const answer = await scriptResult(call, 'The tool was called, but', reply.then(textIn));
        if (answer === undefined) return note('The page left before the tool had answered.');
        if (answer === null) {
          await action.waitForEffects();
          return note(action.input.action.writes.length > 0 ? FORM_WAITS : `${FORM_WAITS} Nothing was sent yet.`);
        }
        const { text, failed } = resultIn(answer);
        if (failed) throw new Failure('site_tool_failed', `The tool says ${quote(text, 1000)}.`);
        if (text !== 'undefined') result = clip(text, LIMITS.answerChars);
        if (text.length > LIMITS.answerChars) note(`The result was cut to ${LIMITS.answerChars} characters.`);
      }),
  });
  return { result, ...effects };
}
