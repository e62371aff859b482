// Writes docs/tools.md from the tools' definitions. With --check, fails instead if the page is stale.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { describeSchema } from '#app/cli/describe-schema.ts';
import type { ValueSchema } from '#app/cli/parse-values.ts';
import { INSTRUCTIONS, listingOf } from '#app/mcp/listing.ts';
import { tools } from '#app/tools/index.ts';
import type { Tool } from '#app/tools/tool.ts';

const PAGE = join(import.meta.dirname, '../docs/tools.md');
const COMMON = new Set(['session', 'tab', 'ok', 'error', 'message', 'notes']);

const code = (text: string): string => `\`${text}\``;

function typeOf(field: ValueSchema): string {
  const shape = describeSchema(field)
    .replaceAll('|', '\\|')
    .replace(/\{.*\}/, code);
  return field.enum?.map(code).join(', ') ?? shape;
}

function section(tool: Tool): string {
  const { inputSchema, outputSchema } = listingOf(tool);
  const inputs = Object.entries((inputSchema.properties ?? {}) as Record<string, ValueSchema>);
  const rows = inputs
    .filter(([name]) => !COMMON.has(name))
    .map(([name, field]) => {
      const usual = field.default === undefined ? '' : code(JSON.stringify(field.default));
      const type = [typeOf(field), field.description].filter(Boolean).join(': ');
      return `| ${code(name)} | ${type} | ${inputSchema.required?.includes(name) ? 'required' : usual} |`;
    });
  const common = inputs.flatMap(([name]) => (COMMON.has(name) ? code(name) : []));
  const outputs = Object.keys(outputSchema?.properties ?? {}).flatMap((name) => (COMMON.has(name) ? [] : code(name)));
  const facts = [
    common.length > 0 && `Takes ${common.join(' and ')}.`,
    `Needs ${code(tool.access)} access${tool.localOnly ? ', and a local caller' : ''}.`,
    `Gives ${outputSchema ? outputs.join(', ') : 'an image and a line about it'}.`,
  ];
  const table = rows.length > 0 ? ['| Input | Type | Default |', '| --- | --- | --- |', ...rows].join('\n') : '';
  return [`## ${tool.name}`, tool.description, table, facts.filter(Boolean).join(' ')].join('\n\n');
}

const markdown = `# Tools

\`npm run docs:tools\` writes this page from \`app/tools/\`. The descriptions are those that models get.
[Calls, answers and errors](reference/answers.md) explains the fields and codes. The server's instructions are:

\`\`\`text
${INSTRUCTIONS}
\`\`\`

${tools.map(section).join('\n\n')}`;
const page = await format(markdown, { ...(await resolveConfig(PAGE)), filepath: PAGE });

if (!process.argv.includes('--check')) writeFileSync(PAGE, page);
else if (readFileSync(PAGE, 'utf8') !== page) {
  console.error('docs/tools.md is stale. Run: npm run docs:tools');
  process.exitCode = 1;
}
