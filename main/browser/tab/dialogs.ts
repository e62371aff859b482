import type { EventEmitter } from 'node:events';
import type { WebContents } from 'electron';
import { clip } from '#app/base/text.ts';
import type { Dialog } from '#app/navigation/verdict.ts';
import type { Action } from '#app/writes/action.ts';
import type { Baseline } from './frames.ts';
import { RUN_DIALOG } from './private-electron.ts';

const MAX_MESSAGE_CHARS = 1000;

export interface OpenDialog extends Dialog {
  initialText: string;
  /** Accepting it starts a navigation. */
  navigates?: true;
  /** The action that opened it, and the page before that. Answering the dialog continues that action. */
  cause?: Pick<Action, 'yes' | 'gesture' | 'controlRule'> & { before: Baseline };
  reply(accept: boolean, text: string): void;
}

interface DialogRequest {
  dialogType: 'alert' | 'confirm' | 'prompt';
  messageText: string;
  defaultPromptText: string;
}

interface Listeners {
  /** Whether the person has the page, and so should see its alerts. */
  isShown(): boolean;
  onAlert(message: string): void;
  onChange(): void;
}

/** Keeps a page's dialogs off the screen, and holds the one that needs an answer. */
export class Dialogs {
  open?: OpenDialog;
  /** The next `beforeunload` prompt is accepted without being held. */
  mayLeave = false;
  readonly #onChange: () => void;
  #lastAlert?: { message: string; at: number };

  constructor(contents: WebContents, listeners: Listeners) {
    this.#onChange = () => listeners.onChange();
    const events = contents as EventEmitter;
    events.removeAllListeners(RUN_DIALOG).on(RUN_DIALOG, (request: DialogRequest, reply: OpenDialog['reply']) => {
      const message = clip(request.messageText, MAX_MESSAGE_CHARS);
      if (request.dialogType !== 'alert' || listeners.isShown())
        return this.hold({ type: request.dialogType, message, initialText: request.defaultPromptText, reply });
      reply(true, '');
      this.#lastAlert = { message, at: performance.now() };
      listeners.onAlert(message);
    });
    events.on('-cancel-dialogs', () => {
      if (this.open?.type !== 'beforeunload') this.forget();
    });
    // Electron needs an answer at once. So the page stays, and the navigation is repeated if the dialog is accepted.
    contents.on('will-prevent-unload', (event) => {
      if (this.mayLeave) event.preventDefault();
      else
        this.hold({
          type: 'beforeunload',
          message: 'Changes that you made may not be saved.',
          initialText: '',
          reply: () => undefined,
        });
    });
    contents.on('did-navigate', () => {
      this.mayLeave = false;
      if (this.open?.type === 'beforeunload') this.forget();
    });
  }

  get summary(): Dialog | undefined {
    return this.open && { type: this.open.type, message: this.open.message };
  }

  /** The message of the last alert, if it was dismissed since `time`. */
  alertsSince(time: number): string[] {
    return this.#lastAlert && this.#lastAlert.at >= time ? [this.#lastAlert.message] : [];
  }

  hold(dialog: OpenDialog): void {
    this.answer(false);
    this.open = dialog;
    this.#onChange();
  }

  answer(accept: boolean, text?: string): void {
    const dialog = this.open;
    this.forget();
    dialog?.reply(accept, text ?? dialog.initialText);
  }

  forget(): void {
    if (!this.open) return;
    this.open = undefined;
    this.#onChange();
  }
}
