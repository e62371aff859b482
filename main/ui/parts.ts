import type { PanelState } from '#app/contract/panel.ts';
import type { commands, Handlers } from '#app/contract/commands.ts';
import type { ConnectorView, consentCommands } from '#app/contract/connector.ts';
import type { Status } from '#app/contract/status.ts';
import type { Home } from '#app/files/home.ts';
import type { CallsOverview, SessionsOverview, Watchable } from '#app/interfaces/services.ts';
import type { Oversight } from '#app/oversight/index.ts';
import type { ChoreHandlers, Chores } from '#app/schedules/index.ts';
import type { SettingsStore } from '#app/settings/settings-store.ts';

/** The services that the tray and the panel display and control. */
export interface UiParts {
  oversight: Oversight;
  sessions: SessionsOverview;
  calls: CallsOverview;
  settings: SettingsStore;
  connector: Watchable & { view(): ConnectorView; handlers: Handlers<typeof consentCommands> };
  chores: Chores;
  status: () => Status;
  /** Emits `change` when there is a new notice about stored files. */
  notices: Watchable;
  handlers: Omit<Handlers<typeof commands>, 'panel.open'> & ChoreHandlers;
  home: Home;
  tools: PanelState['tools'];
}
