/** The tray's icon, status line and menu, as pure functions of the app's state. */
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

/** Flattens untrusted text to one line, with no control or text-direction characters. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Bidi_Control}\s]+/gu, ' ').trim();
}

/** Makes untrusted text safe for a menu label, where a single `&` would mark a shortcut key. */
function menuText(text: string, maxChars = 36): string {
  return clip(oneLine(text), maxChars).replaceAll('&', '&&');
}

export function iconOf(state: TrayState): TrayIcon {
  const isWaiting = state.approvals.length + state.changes.length + state.consents.length + state.alerts.length > 0;
  if (state.paused) return 'paused';
  if (isWaiting || state.handOvers.some(({ kind }) => kind !== 'take-over')) return 'needs-you';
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
  const { app, verbPhrase, control, site, session, facts, sends, choices } = question;
  const quoted = (text: string): string => `“${menuText(text.replace(/[“”]/g, '"'), MAX_FACT_CHARS)}”`;
  const lines = [
    site ? `On ${menuText(site, MAX_FACT_CHARS)}, in ${menuText(session)}` : `In ${menuText(session)}`,
    ...(control ? [`Control: ${menuText(control, MAX_FACT_CHARS)}`] : []),
    ...facts.map(({ name, value }) => `${name}: ${quoted(value)}`),
    ...sends.flatMap(({ request, fields }) => [
      ...fields.map(({ name, value }) => `Field ${quoted(name)}: ${quoted(value)}`),
      ...(request ? [`Sends: ${quoted(request)}`] : []),
    ]),
  ];
  const fits = lines.length <= MAX_FACTS;
  const shown = fits ? lines : [...lines.slice(0, MAX_FACTS), `and ${lines.length - MAX_FACTS} more`];
  // The person must see all that they approve, so a question that is cut short here can be approved only in the panel.
  const offered = choices.filter(({ kind }) => fits || kind === 'no').reverse();
  return {
    label: `${app === undefined ? 'Your recipe is about' : `${menuText(app)} asks`} to ${menuText(verbPhrase, MAX_FACT_CHARS)}`,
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

/** Starts the sign-in that an alert asks for, or else opens its page in the panel. */
export function openAlert(alert: Alert, actions: TrayActions): void {
  if (alert.sign_in) actions.run('sessions.login', { session: alert.session, url: alert.sign_in });
  else actions.open(routeOf(alert));
}

function waitingItems({ approvals, changes, consents, handOvers, alerts }: TrayState, actions: TrayActions): Item[] {
  const handOverItem = ({ id, kind, site }: HandOverView): Item => {
    if (kind === 'take-over') {
      return { label: `Hand Back ${menuText(site)}`, click: () => actions.run('handOver.handBack', { id }) };
    }
    const label = `${kind === 'login' ? 'Sign In to' : 'Help with'} ${menuText(site)}…`;
    return { label, click: () => actions.run('handOver.show', { id }) };
  };
  return [
    ...handOvers.map(handOverItem),
    ...questionsOf({ changes, approvals }).map((question) => questionItem(question, actions)),
    ...alerts
      .slice(0, MAX_ALERTS)
      .map((alert) => ({ label: `${menuText(alert.text, MAX_FACT_CHARS)}…`, click: () => openAlert(alert, actions) })),
    ...consents.map(({ app }) => ({
      label: `${menuText(app)} asks to connect…`,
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
        label: tabs.length > 0 ? `${menuText(name)} (${count(tabs.length, 'tab')})` : menuText(name),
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
