import { useEffect, useState } from 'preact/hooks';
import type { CommandResult } from '#app/contract/commands.ts';
import type { PanelCommand, PanelInput } from '#app/contract/panel.ts';
import { showError, send } from '../store.ts';

/** A command's result, `undefined` until it arrives. It is fetched again when `input` or `dependsOn` changes. */
export function useQuery<Name extends PanelCommand>(
  command: Name,
  input: PanelInput<Name>,
  dependsOn?: unknown,
): CommandResult<Name> | undefined {
  const [result, setResult] = useState<CommandResult<Name>>();
  useEffect(() => void send(command, input).then(setResult, showError), [JSON.stringify([command, input, dependsOn])]);
  return result;
}
