import type { MenuItemConstructorOptions as Item } from 'electron';
import type { ChangeQuestion } from '#app/contract/confirmations.ts';
import type { ConsentView } from '#app/contract/connector.ts';
import type { Alert } from '#app/contract/lists.ts';
import { routeOf } from '#app/contract/recipe-pages.ts';
import type { PanelCommand, PanelInput, Route } from '#app/contract/panel.ts';
import type { ApprovalView } from '#app/contract/permissions.ts';
import { questionsOf, type Question } from '#app/contract/questions.ts';
import type { HandOverView, SessionView } from '#app/contract/sessions.ts';
import { clip, count } from '#app/base/text.ts';

const MAX_SESSIONS = 12;
const MAX_ALERTS = 8;
const MAX_FACTS = 10;
const MAX_FACT_CHARS = 70;
const SEPARATOR: Item = { type: 'separator' };

export type TrayIcon = 'idle' | 'working' | 'needs-you' | 'paused';

export interface TrayState {
  paused: boolean;
  working: boolean;
  connectedApps: number;
  approvals: ApprovalView[];
  changes: ChangeQuestion[];
  consents: ConsentView[];
  handOvers: HandOverView[];
  alerts: Alert[];
  sessions: SessionView[];
  openAtLogin: boolean | undefined;
}

export interface TrayActions {
  run<Name extends PanelCommand>(command: Name, input: PanelInput<Name>): void;
  open(route?: Route): void;
}

export function oneLine(outside: string): string {
  return outside.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ').trim();
}

/** One line that reads as it is written: a menu takes `&` for a shortcut's mark. */
function plain(outside: string, maxChars = 36): string {
  return clip(oneLine(outside), maxChars).replaceAll('&', '&&');
}

export function iconOf(state: TrayState): TrayIcon {
  const asked = state.approvals.length + state.changes.length + state.consents.length + state.alerts.length > 0;
  if (state.paused) return 'paused';
  if (asked || state.handOvers.some(({ kind }) => kind !== 'take-over')) return 'needs-you';
  return state.working ? 'working' : 'idle';
}

export function statusOf(state: TrayState): string {
  const apps = state.connectedApps > 0 ? `, ${count(state.connectedApps, 'app')} connected` : '';
  return {
    paused: 'Perch is paused',
    'needs-you': 'Perch needs you',
    working: `Perch is working${apps}`,
    idle: `Perch is ready${apps}`,
  }[iconOf(state)];
}

function questionItem(question: Question, actions: TrayActions): Item {
  const { app, deed, control, site, session, facts, sends, choices } = question;
  const quoted = (text: string): string => `“${plain(text.replace(/[“”]/g, '"'), MAX_FACT_CHARS)}”`;
  const lines = [
    site ? `On ${plain(site, MAX_FACT_CHARS)}, in ${plain(session)}` : `In ${plain(session)}`,
    ...(control ? [`Control: ${plain(control, MAX_FACT_CHARS)}`] : []),
    ...facts.map(({ name, value }) => `${name}: ${quoted(value)}`),
    ...sends.flatMap(({ request, fields }) => [
      ...fields.map(({ name, value }) => `Field ${quoted(name)}: ${quoted(value)}`),
      ...(request ? [`Sends: ${quoted(request)}`] : []),
    ]),
  ];
  const isWhole = lines.length <= MAX_FACTS;
  const shown = isWhole ? lines : [...lines.slice(0, MAX_FACTS), `and ${lines.length - MAX_FACTS} more`];
  // A yes covers what was shown, so a question that the menu cannot show whole is allowed in the panel alone.
  const offered = choices.filter(({ kind }) => isWhole || kind === 'no').reverse();
  return {
    label: `${app === undefined ? 'Your recipe is about' : `${plain(app)} asks`} to ${plain(deed, MAX_FACT_CHARS)}`,
    submenu: [
      ...shown.map((label) => ({ label, enabled: false })),
      { label: 'Review…', click: () => actions.open() },
      SEPARATOR,
      ...offered.map(({ label, quoted: words, command, input }) => ({
        label: words ? `${label} ${quoted(words)}` : label,
        click: () => actions.run(command, input as never),
      })),
    ],
  };
}

export function seeTo(alert: Alert, actions: TrayActions): void {
  if (alert.sign_in) actions.run('sessions.login', { session: alert.session, url: alert.sign_in });
  else actions.open(routeOf(alert));
}

function waitingItems({ approvals, changes, consents, handOvers, alerts }: TrayState, actions: TrayActions): Item[] {
  const handOverItem = ({ id, kind, site }: HandOverView): Item => {
    if (kind === 'take-over') {
      return { label: `Hand Back ${plain(site)}`, click: () => actions.run('handOver.handBack', { id }) };
    }
    const label = `${kind === 'login' ? 'Sign In to' : 'Help with'} ${plain(site)}…`;
    return { label, click: () => actions.run('handOver.show', { id }) };
  };
  return [
    ...handOvers.map(handOverItem),
    ...questionsOf({ changes, approvals }).map((question) => questionItem(question, actions)),
    ...alerts
      .slice(0, MAX_ALERTS)
      .map((alert) => ({ label: `${plain(alert.text, MAX_FACT_CHARS)}…`, click: () => seeTo(alert, actions) })),
    ...consents.map(({ app }) => ({
      label: `${plain(app)} asks to connect…`,
      click: () => actions.open({ view: 'apps' }),
    })),
  ];
}

function sessionItems(sessions: SessionView[], actions: TrayActions): Item[] {
  const items = sessions
    .toSorted((one, other) => Number(other.open) - Number(one.open) || one.name.localeCompare(other.name))
    .slice(0, MAX_SESSIONS)
    .map(({ name, open, tabs }): Item => {
      const route: Route = { view: 'sessions', tab: tabs.length === 1 ? tabs[0]?.id : undefined };
      return {
        label: tabs.length > 0 ? `${plain(name)} (${count(tabs.length, 'tab')})` : plain(name),
        submenu: [
          { label: 'Show', click: () => actions.open(route) },
          { label: 'Close', enabled: open, click: () => actions.run('sessions.close', { session: name }) },
        ],
      };
    });
  if (items.length === 0) return [{ label: 'No sessions yet', enabled: false }];
  if (sessions.length <= MAX_SESSIONS) return items;
  return [...items, { label: 'All Sessions…', click: () => actions.open({ view: 'sessions' }) }];
}

export function menuOf(state: TrayState, actions: TrayActions): Item[] {
  const waiting = waitingItems(state, actions);
  return [
    { label: statusOf(state), enabled: false },
    { label: state.paused ? 'Resume' : 'Pause', click: () => actions.run('pause.set', { paused: !state.paused }) },
    ...(waiting.length > 0 ? [SEPARATOR, ...waiting] : []),
    SEPARATOR,
    ...sessionItems(state.sessions, actions),
    SEPARATOR,
    { label: 'Open Perch…', click: () => actions.open() },
    {
      label: 'Open at Login',
      type: 'checkbox',
      enabled: state.openAtLogin !== undefined,
      checked: state.openAtLogin === true,
      click: () => actions.run('openAtLogin.set', { open: !state.openAtLogin }),
    },
    SEPARATOR,
    { label: 'Quit Perch', click: () => actions.run('app.quit', {}) },
  ];
}
