import { EventEmitter } from 'node:events';
import { app } from 'electron';

/** The login item. Only the packaged Mac app has one: from a checkout, the system would open a bare Electron. */
class OpenAtLogin extends EventEmitter<{ change: [] }> {
  #value: boolean | undefined;

  /** `undefined` where there can be no login item. */
  get value(): boolean | undefined {
    if (process.platform !== 'darwin' || !app.isPackaged) return undefined;
    return (this.#value ??= app.getLoginItemSettings().openAtLogin);
  }

  /** Whether the system launched this process at login. */
  get startedThisRun(): boolean {
    return this.value === true && app.getLoginItemSettings().wasOpenedAtLogin;
  }

  set(open: boolean): void {
    app.setLoginItemSettings({ openAtLogin: open });
    // Read it again next time, because the system may have refused.
    this.#value = undefined;
    this.emit('change');
  }
}

export const openAtLogin = new OpenAtLogin();
