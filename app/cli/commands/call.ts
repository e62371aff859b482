import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { CallToolResult, ImageContent, Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import type { Command } from 'commander';
import { Failure } from '#app/base/failure.ts';
import { findHome } from '#app/files/home.ts';
import { quote } from '#app/base/text.ts';
import { connectOrStart, whyClosed } from '../link/connect.ts';
import { greet, type McpRequest } from '../link/mcp-client.ts';
import { describeSchema } from '../describe-schema.ts';
import { print, printJson, printTable } from '../terminal.ts';
import { parseToolArguments, type ValueSchema } from '../parse-values.ts';

type Tool = Omit<ListedTool, 'inputSchema'> & { inputSchema: ValueSchema };

const EXAMPLES = `
Examples:
  perch call web_navigate url=example.com session=work
  perch call web_read mode=outline
  perch call web_type '{"selector": "@e4", "text": "hello", "submit": true}'
  perch call web_select selector=@e7 values=Red values=Green

\`perch tools\` lists the tools, and \`perch tools TOOL\` their inputs.`;

export function addCallCommands(program: Command): void {
  program
    .command('call')
    .description('call one tool, as an AI app would')
    .argument('<tool>', 'such as web_navigate')
    .argument('[inputs...]', 'a JSON object, or key=value pairs')
    .option('--json', 'print the structured answer')
    .option(
      '--output <file>',
      'where to save a screenshot, which is a JPEG whatever its name (default: a temporary folder)',
    )
    .addHelpText('after', EXAMPLES)
    .action(call);

  program
    .command('tools')
    .description("list the tools, or show one tool's inputs")
    .argument('[tool]')
    .option('--json', 'print the definitions')
    .action(async (name: string | undefined, { json }: { json?: boolean }) => {
      const { tools } = await openClient();
      const tool = name === undefined ? undefined : findTool(tools, name);
      if (name !== undefined && !tool) {
        throw new Failure('not_found', `Perch offers no tool ${quote(name)}. \`perch tools\` lists them.`);
      }
      if (json) printJson(tool ?? tools);
      else if (tool) printTool(tool);
      else printTable(tools.map(({ name, title }) => [name, title ?? '']));
    });
}

async function openClient(): Promise<{ request: McpRequest; tools: Tool[] }> {
  const home = findHome();
  const link = await connectOrStart(home, home.mcpSocket);
  const peer = { input: link.socket, output: link.socket, whyClosed: () => whyClosed(link) };
  const request = await greet(peer, 'perch call');
  return { request, ...(await request<{ tools: Tool[] }>('tools/list')) };
}

function findTool(tools: Tool[], typed: string): Tool | undefined {
  return tools.find(({ name }) => name === typed.trim().toLowerCase().replaceAll('-', '_'));
}

async function call(name: string, words: string[], options: { json?: boolean; output?: string }): Promise<void> {
  const { request, tools } = await openClient();
  // An unlisted tool is still called, because the app can explain best why it is unavailable.
  const tool = findTool(tools, name) ?? { name, inputSchema: {} };
  const input = parseToolArguments(words, tool.inputSchema);
  const result = await request<CallToolResult>('tools/call', { name: tool.name, arguments: input });

  const ok = !result.isError && result.structuredContent?.ok !== false;
  const text = result.content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
  const image = result.content.find((block) => block.type === 'image');
  const path = image && (await saveImage(image, options.output));
  if (options.json) printJson(result.structuredContent ?? { ok, text, path });
  else print(path ? `${text}\n${path}` : text);
  if (!ok) process.exitCode = 1;
}

async function saveImage(image: ImageContent, chosen: string | undefined): Promise<string> {
  const name = image.mimeType === 'image/png' ? 'screenshot.png' : 'screenshot.jpg';
  const path = chosen ? resolve(chosen) : join(await mkdtemp(join(tmpdir(), 'perch-screenshot-')), name);
  await writeFile(path, image.data, 'base64');
  return path;
}

function printTool({ name, description, inputSchema: { properties = {}, required = [] } }: Tool): void {
  print(`${name}\n\n${description}\n`);
  printTable(
    Object.entries(properties).map(([key, input]) => [
      `  ${key}${required.includes(key) ? ' (required)' : ''}`,
      describeSchema(input),
      `${input.description ?? ''}${input.default === undefined ? '' : ` [${JSON.stringify(input.default)}]`}`.trim(),
    ]),
  );
}
