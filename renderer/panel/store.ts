/** The panel's state, and its commands to the main process. */
import type { CommandResult } from '#app/contract/commands.ts';
import type { PanelBridge, PanelCommand, PanelInput, PanelState, Route } from '#app/contract/panel.ts';

const TOAST_MS = 5000;
const bridge = (window as unknown as { perch: PanelBridge }).perch;

// Any change to these three re-renders the whole panel. Nothing is rendered until the first state arrives.
export let state: PanelState;
export let route: Route = { view: 'sessions' };
/** A short message at the foot of the window. */
export let toast: { text: string; failed: boolean } | undefined;
let draw: (() => void) | undefined;

/** Subscribes to the main process's state, and calls `drawPanel` whenever there is something new to show. */
export function subscribe(drawPanel: () => void): void {
  bridge.follow((update) => {
    state = update.state;
    draw = drawPanel;
    goTo(update.route ?? route);
  });
}

export function goTo(to: Route): void {
  route = to;
  draw?.();
}

export function showToast(shown: typeof toast): void {
  toast = shown;
  draw?.();
  // A failure stays until it is dismissed.
  if (shown && !shown.failed) setTimeout(() => toast === shown && showToast(undefined), TOAST_MS);
}

export const showSuccess = (text: string): void => showToast({ text, failed: false });

export function showError(error: unknown): void {
  if (error instanceof CommandError && error.code === 'cancelled_by_person') return;
  showToast({ text: errorMessage(error), failed: true });
}

/** A command that failed in the main process. Its message can be shown as it is. */
export class CommandError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export async function send<Name extends PanelCommand>(
  command: Name,
  input: PanelInput<Name>,
): Promise<CommandResult<Name>> {
  const reply = await bridge.send(command, input);
  if (!reply.ok) throw new CommandError(reply.error, reply.message);
  return reply.result;
}

/** Sends a command without waiting for its result. A failure appears as a toast. */
export function run<Name extends PanelCommand>(command: Name, input: PanelInput<Name>): void {
  send(command, input).catch(showError);
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const pathOf = (file: File): string => bridge.pathOf(file);
