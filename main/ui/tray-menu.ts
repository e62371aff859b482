import type { MenuItemConstructorOptions as Item } from 'electron';
import type { ChangeAnswer, ChangeQuestion } from '../../app/contract/confirmations.ts';
import type { ConsentView } from '../../app/contract/connector.ts';
import type { PanelCommand, PanelInput, Route } from '../../app/contract/panel.ts';
import type { ApprovalView } from '../../app/contract/permissions.ts';
import type { HandOverView, SessionView } from '../../app/contract/sessions.ts';
import { clip, count } from '../../app/core/text.ts';

const MAX_SESSIONS = 12;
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
  const asked = state.approvals.length + state.changes.length + state.consents.length > 0;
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

function changeItem(question: ChangeQuestion, actions: TrayActions): Item {
  const { id, app, deed, control, site, session, facts, fields = [], rules, inList } = question;
  const answer = (label: string, answer: ChangeAnswer): Item => ({
    label,
    click: () => actions.run('changes.answer', { id, answer }),
  });
  const quoted = (text: string): string => `“${plain(text.replace(/[“”]/g, '"'), MAX_FACT_CHARS)}”`;
  const lines = [
    `On ${plain(site, MAX_FACT_CHARS)}, in ${plain(session)}`,
    ...(control ? [`Control: ${plain(control, MAX_FACT_CHARS)}`] : []),
    ...facts.map(({ name, value }) => `${name}: ${quoted(value)}`),
    ...fields.map(({ name, value }) => `Field ${quoted(name)}: ${quoted(value)}`),
  ];
  const shown =
    lines.length > MAX_FACTS ? [...lines.slice(0, MAX_FACTS), `and ${lines.length - MAX_FACTS} more`] : lines;
  return {
    label: `${plain(app)} asks to ${deed}`,
    submenu: [
      ...shown.map((label) => ({ label, enabled: false })),
      { label: 'Review…', click: () => actions.open() },
      SEPARATOR,
      answer('Allow', 'allow'),
      ...(inList ? [answer('Allow for This Run', 'run')] : []),
      ...(rules.length > 0 ? [answer('Always Allow This Here', 'always')] : []),
      answer('Don’t Allow', 'no'),
    ],
  };
}

function waitingItems({ approvals, changes, consents, handOvers }: TrayState, actions: TrayActions): Item[] {
  const handOverItem = ({ id, kind, site }: HandOverView): Item => {
    if (kind === 'take-over') {
      return { label: `Hand Back ${plain(site)}`, click: () => actions.run('handOver.handBack', { id }) };
    }
    const label = `${kind === 'login' ? 'Sign In to' : 'Help with'} ${plain(site)}…`;
    return { label, click: () => actions.run('handOver.show', { id }) };
  };
  const approvalItem = ({ id, app, session, tool, given }: ApprovalView): Item => ({
    label: `${plain(app)} asks to use ${plain(session)}`,
    submenu: [
      { label: `For ${plain(tool)}`, enabled: false },
      ...(given ? [{ label: plain(given, MAX_FACT_CHARS), enabled: false }] : []),
      { label: 'Allow Once', click: () => actions.run('approvals.answer', { id, answer: 'once' }) },
      { label: 'Always Allow', click: () => actions.run('approvals.answer', { id, answer: 'always' }) },
      { label: 'Don’t Allow', click: () => actions.run('approvals.answer', { id, answer: 'no' }) },
    ],
  });
  return [
    ...handOvers.map(handOverItem),
    ...changes.map((question) => changeItem(question, actions)),
    ...approvals.map(approvalItem),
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
