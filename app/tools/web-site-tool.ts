import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { fitToAnswer, siteTool } from '#app/interfaces/site-tools.ts';
import { actionDefaults, effects } from './fields.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_site_tool',
  title: "Use a site's tool",
  verbPhrase: "use a site's tool",
  description: 'Call a WebMCP tool that the page offers. Without name, list them.',
  input: { name: z.string().trim().min(1).max(200).optional(), arguments: z.looseObject({}).optional() },
  output: { tools: z.array(siteTool), result: z.string(), ...effects },
  step: ({ name }) => (name === undefined ? 'never' : 'commits'),
  logged: {},
  pageWords: {
    tools: {
      lines: (tools) =>
        tools.map(({ name, description, input }) => `${name} ${input} ${description}`.replace(/\s+/g, ' ')),
    },
    result: { verbatim: true, lines: (result) => [`result: ${result}`] },
    ...actionDefaults.pageWords,
  },
  async run({ name, arguments: input = {} }, { onPage }) {
    if (name !== undefined) return onPage((page) => page.callSiteTool(name, input));
    const tools = await onPage((page) => page.siteTools());
    const notes = [
      ...(tools.length === 0 ? ['The page offers no tools.'] : []),
      ...(tools.length > LIMITS.siteTools ? [`These are the first ${LIMITS.siteTools} of ${tools.length}.`] : []),
    ];
    return { tools: fitToAnswer(tools), notes };
  },
});
