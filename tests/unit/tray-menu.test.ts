import assert from 'node:assert/strict';
import { test } from 'node:test';
import { iconOf, menuOf } from '#main/ui/tray-menu.ts';

const idle = {
  paused: false,
  working: false,
  connectedApps: 0,
  approvals: [],
  changes: [],
  consents: [],
  handOvers: [],
  alerts: [],
  sessions: [],
};
const approval = {
  id: 'a',
  app: 'Q&A\n\u202ebot',
  session: 'work',
  verbPhrase: 'click',
  site: 'https://a.test',
  facts: [],
  sends: [],
};

test('the icon shows the most pressing state', () => {
  const working = { ...idle, working: true };
  assert.equal(iconOf(idle), 'idle');
  assert.equal(iconOf({ ...working, handOvers: [{ kind: 'take-over' }] }), 'working');
  assert.equal(iconOf({ ...working, handOvers: [{ kind: 'login' }] }), 'needs-you');
  assert.equal(iconOf({ ...working, approvals: [approval] }), 'needs-you');
  assert.equal(iconOf({ ...working, approvals: [approval], paused: true }), 'paused');
});

test('a failed chore stands in the menu, and leads to its rows or to the sign-in', () => {
  const done = [];
  const chore = { session: 'work', name: 'Remind' };
  const alerts = [
    { ...chore, text: 'Remind: 5 done, 3 refused', run: 'r' },
    { ...chore, text: 'a.test needs you to sign in', sign_in: 'https://a.test/' },
  ];
  const actions = { run: (...command) => done.push(command), open: ({ recipe }) => done.push(recipe.run) };
  const menu = menuOf({ ...idle, alerts }, actions);
  for (const { text } of alerts) menu.find(({ label }) => label === `${text}…`).click();
  assert.deepEqual(done, ['r', ['sessions.login', { session: 'work', url: 'https://a.test/' }]]);
  assert.equal(iconOf({ ...idle, alerts }), 'needs-you');
});

test('an app’s name stays one line of text, and its request can be answered', () => {
  const sent = [];
  const menu = menuOf({ ...idle, approvals: [approval] }, { run: (...command) => sent.push(command) });
  const { submenu } = menu.find(({ label }) => label === 'Q&&A bot asks to click');
  submenu.find(({ label }) => label === 'Allow Once').click();
  assert.deepEqual(sent, [['approvals.answer', { id: 'a', answer: 'once' }]]);
});

test('a change can be answered from the menu, where a page’s words stay in their quotes', () => {
  const sent = [];
  const fields = [{ name: 'To”: “me', value: 'a\nAllow' }];
  const change = { ...approval, sends: [{ fields, hidden: [] }], rules: [] };
  const state = { ...idle, changes: [change] };
  const { submenu } = menuOf(state, { run: (...command) => sent.push(command) }).find((item) => item.submenu);
  assert.equal(submenu[1].label, 'Field “To": "me”: “a Allow”');
  submenu.at(-1).click();
  assert.deepEqual([iconOf(state), sent], ['needs-you', [['changes.answer', { id: 'a', answer: 'no' }]]]);
});

test('of many sessions, the open ones are listed and the rest are a click away', () => {
  const sessions = Array.from({ length: 40 }, (_, index) => ({ name: `s${index}`, open: index === 39, tabs: [] }));
  const labels = menuOf({ ...idle, sessions }, {}).map(({ label }) => label);
  assert.ok(labels.length < 25 && labels.includes('s39') && labels.includes('All Sessions…'));
});
