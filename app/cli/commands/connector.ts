import type { Command } from 'commander';
import type { ConnectorView, GrantView } from '#app/contract/connector.ts';
import { ask } from '../link/control.ts';
import { asOneLine, localTime, print, printJson, printTable } from '../terminal.ts';
import { splitList } from '../parse-values.ts';

interface TokenOptions {
  sessions: string[];
  readOnly?: boolean;
  allowEval?: boolean;
  allowlist?: string[];
}

const addToList = (typed: string, earlier: string[] = []): string[] => [...earlier, ...splitList(typed)];

export function addConnectorCommands(program: Command): void {
  const connector = program.command('connector').description('let cloud apps use chosen sessions');

  connector
    .command('token')
    .description('print a new bearer token for an API client')
    .argument('<name>', 'what to call the client')
    .requiredOption('--sessions <names>', 'the sessions it may use, with commas between', addToList)
    .option('--read-only', 'let it navigate and read, but not click or type')
    .option('--allow-eval', 'let it run scripts in pages')
    .option('--allowlist <hosts>', 'the only sites it may reach, with commas between', addToList)
    .action(async (name: string, { sessions, readOnly, allowEval = false, allowlist }: TokenOptions) => {
      const access = readOnly ? 'read' : 'act';
      const terms = { sessions, access, allow_eval: allowEval, allowlist: allowlist ?? null } as const;
      print(await ask('connector.token', { name, terms }));
    });

  connector
    .command('pair')
    .description('for a few minutes, let a cloud app ask for access')
    .action(async () => {
      const view = await ask('connector.pair', { open: true });
      print(`Add this address to the cloud app as a custom connector:\n\n  ${view.url}\n`);
      const until = view.pairing_until ? ` before ${localTime(view.pairing_until)}` : '';
      print(`Then approve it in Perch's window${until}, if both show the same code.`);
    });

  connector
    .command('list')
    .description('list the cloud apps and tokens that have access')
    .option('--json', 'print them as JSON')
    .action(async ({ json }: { json?: boolean }) => {
      const view = await ask('connector.view', {});
      if (json) return printJson(view.grants);
      print(stateOf(view));
      if (view.grants.length === 0) print('Nothing has access.');
      else printTable([['NAME', 'KIND', 'MAY', 'SESSIONS', 'SITES', 'LAST USED', 'ID'], ...view.grants.map(rowOf)]);
    });

  connector
    .command('revoke')
    .description("end a cloud app's or a token's access")
    .argument('<name>', 'its name or id')
    .action(async (name: string) => {
      await ask('connector.revoke', { name });
      print(asOneLine(`${name} no longer has access.`));
    });
}

function stateOf({ listening, url, problem }: ConnectorView): string {
  if (listening) return `The connector is on, at ${url}`;
  return problem ?? 'The connector is off. `perch config set connector.enabled true` turns it on.';
}

function rowOf(grant: GrantView): string[] {
  return [
    grant.name,
    grant.kind,
    grant.allow_eval ? `${grant.access}, run scripts` : grant.access,
    grant.sessions.join(', '),
    grant.allowlist ? grant.allowlist.join(', ') || 'none' : 'any',
    grant.last_used ? localTime(grant.last_used) : 'never',
    grant.id,
  ];
}
