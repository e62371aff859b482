import { access, constants, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { launcherPath } from '#app/cli/runtime/bridge-entry.ts';
import { electronFlags } from '#app/cli/runtime/electron.ts';
import { Failure } from '#app/base/failure.ts';
import type { Home } from '#app/files/home.ts';

function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

function launcherScript(home: Home): string {
  // Outside the asar archive, where Node can read it.
  const command = join(process.resourcesPath, 'cli/perch.js');
  // The bridge draws nothing, so it needs no display.
  const flags = process.platform === 'linux' ? [...electronFlags(process.execPath), '--ozone-platform=headless'] : [];
  return `#!/bin/sh
# The perch command. Perch writes this file again whenever it starts.
[ -n "$PERCH_HOME" ] || PERCH_HOME=${shellQuote(home.root)}
PERCH_APP=${shellQuote(process.execPath)}
export PERCH_HOME PERCH_APP

if [ ! -x "$PERCH_APP" ]; then
  printf 'Perch is no longer at %s. Open it once from where it is now.\\n' "$PERCH_APP" >&2
  exit 1
fi

# Node needs much less memory than the app's own binary. PERCH_NODE names a Node, or is "none".
if [ -n "$PERCH_NODE" ]; then
  nodes=$PERCH_NODE
else
  nodes="$(command -v node):/opt/homebrew/bin/node:/usr/local/bin/node:/usr/bin/node"
fi
IFS=:
for node in $nodes; do
  case $([ -x "$node" ] && "$node" --version 2>/dev/null </dev/null) in
    v[2-9][0-9].*) exec "$node" ${shellQuote(command)} "$@" ;;
  esac
done
exec "$PERCH_APP" ${[...flags, '--bridge'].join(' ')} -- "$@"
`;
}

/**
 * Whether the app runs from a disk image, or from Gatekeeper's temporary copy of a download. Both are read-only, and
 * both will disappear.
 */
async function isInTemporaryLocation(): Promise<boolean> {
  if (process.platform !== 'darwin') return false;
  const errorCode = await access(process.execPath, constants.W_OK).catch(({ code }: NodeJS.ErrnoException) => code);
  return errorCode === 'EROFS' || process.execPath.includes('/AppTranslocation/');
}

/** Writes the `perch` command: a script at a fixed path that points to wherever the app is now. */
export async function installLauncher(home: Home): Promise<void> {
  if (await isInTemporaryLocation()) {
    const advice = 'Quit it, drag it to Applications, and open it from there.';
    throw new Failure('setup_failed', `Perch runs from its disk image or from where it was downloaded. ${advice}`);
  }
  const script = launcherScript(home);
  const path = launcherPath(home);
  if ((await readFile(path, 'utf8').catch(() => '')) === script) return;
  const { writeFile } = await import('atomically');
  await writeFile(path, script, { mode: 0o755 });
}
