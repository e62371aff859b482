import { Command, CommanderError } from 'commander';
import perchPackage from '#package.json' with { type: 'json' };
import { findHome } from '#app/files/home.ts';
import { relayStdio } from './bridge/stdio.ts';
import { addAppCommands, openApp } from './commands/app.ts';
import { addCallCommands } from './commands/call.ts';
import { addConfigCommands } from './commands/config.ts';
import { addConnectCommands } from './commands/connect.ts';
import { addConnectorCommands } from './commands/connector.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addLogCommand } from './commands/log.ts';
import { addRecipeCommands } from './commands/recipe.ts';
import { addSessionCommands } from './commands/sessions.ts';
import { asPlainText } from './terminal.ts';

const GETTING_STARTED = `
To begin:
  perch connect claude-desktop
  perch login example.com --session work
  perch call web_navigate url=example.com session=work

PERCH_HOME moves Perch's data, sockets and downloads to another folder.`;

export async function runCommandLine(args: string[]): Promise<void> {
  if (args.length === 0) return openApp();

  const program = new Command('perch')
    .description('Lends AI apps a browser with your logins. With no command, starts Perch or opens its window.')
    .version(perchPackage.version)
    .configureOutput({ outputError: (text, write) => write(asPlainText(text)) })
    .showHelpAfterError('Add --help to see how it is used.')
    .addHelpText('after', GETTING_STARTED)
    .exitOverride();

  addConnectCommands(program);
  addSessionCommands(program);
  addCallCommands(program);
  addRecipeCommands(program);
  addLogCommand(program);
  addConfigCommands(program);
  addConnectorCommands(program);
  addDoctorCommand(program);
  addAppCommands(program);
  program
    .command('mcp')
    .description('serve MCP on stdin and stdout: what an AI app runs')
    .action(() => relayStdio(findHome()));

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander has already printed the help or the error.
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode;
  }
}
