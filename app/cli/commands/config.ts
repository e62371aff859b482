import type { Command } from 'commander';
import { ask } from '../link/control.ts';
import { printJson } from '../terminal.ts';
import { parseSettingValue } from '../parse-values.ts';

const EXAMPLES = `
Examples:
  perch config get
  perch config set allowlist '["example.com", "*.wikipedia.org"]'
  perch config set sessions.work.allowlist example.com,example.org
  perch config set allowlist null
  perch config set idle_minutes 30`;

export function addConfigCommands(program: Command): void {
  const config = program.command('config').description('read or change settings').addHelpText('after', EXAMPLES);

  config
    .command('get')
    .description('print one setting, or all, as JSON')
    .argument('[key]')
    .option('--json', 'the same: settings are always printed as JSON')
    .action(async (key: string | undefined) => printJson(await ask('settings.get', { key })));

  config
    .command('set')
    .description('change a setting; it is in force when this returns')
    .argument('<key>')
    .argument('<value...>', 'JSON, a bare word, or a list with commas')
    .addHelpText('after', EXAMPLES)
    .action(async (key: string, words: string[]) => {
      printJson(await ask('settings.set', { key, value: parseSettingValue(key, words) }));
    });
}
