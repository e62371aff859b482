/** Each control of real pages, as a read has it and as Chromium's accessibility tree has it. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { galleryPage, LIBRARIES } from '../support/gallery.ts';
import { giteaProgram, startGitea, USER } from '../support/gitea.ts';
import { GRID, gridPage } from '../support/grid.ts';
import type { Loose } from '../support/rig.ts';
import { refOf, world } from '../support/world.ts';

const w = world({ driven: true });

const ROLES =
  /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|combobox|textbox|searchbox|slider|spinbutton|treeitem)$/;
/** A read tells the kind of a native field, where ARIA has one role for several. */
const AS_ARIA: Record<string, string> = {
  select: 'combobox',
  password: 'textbox',
  number: 'spinbutton',
  file: 'button',
  DisclosureTriangle: 'button',
};
const STATES = ['checked', 'collapsed', 'disabled', 'expanded', 'mixed', 'pressed', 'selected', 'unchecked'];

interface Control {
  role: string;
  name: string;
  states: string[];
}

const tidy = (name: string) => name.replace(/\s+/g, ' ').trim();
const lineOf = ({ role, name, states }: Control) => [role, `"${name}"`, ...states].join(' ');

async function chromiumsControls(): Promise<Control[]> {
  const { url } = await w.agent.ok('web_read', { max_chars: 1 });
  const { nodes } = await w.rig.electron.evaluate(async ({ webContents }, url) => {
    const page = webContents.getAllWebContents().find((each) => each.getURL() === url)!;
    page.debugger.attach();
    const tree = await page.debugger.sendCommand('Accessibility.getFullAXTree');
    page.debugger.detach();
    return tree;
  }, url);
  const roleOf = (node: Loose) => AS_ARIA[node?.role?.value] ?? node?.role?.value;
  const byId = new Map<string, Loose>(nodes.map((node: Loose) => [node.nodeId, node]));
  // A read lists the options of a select as part of it.
  const inSelect = (node: Loose): boolean =>
    !!node && (roleOf(node) === 'MenuListPopup' || inSelect(byId.get(node.parentId)));
  return nodes
    .filter((node: Loose) => !node.ignored && ROLES.test(roleOf(node)) && !inSelect(node))
    .map((node: Loose) => {
      const has = Object.fromEntries(node.properties.map(({ name, value }: Loose) => [name, String(value.value)]));
      const isSelect = node.childIds.some((id: string) => roleOf(byId.get(id)) === 'MenuListPopup');
      const states = [
        { true: 'checked', false: 'unchecked', mixed: 'mixed' }[has.checked as string],
        !isSelect && { true: 'expanded', false: 'collapsed' }[has.expanded as string],
        ...['disabled', 'pressed', 'selected'].filter((state) => has[state] === 'true'),
      ];
      return {
        role: roleOf(node),
        name: tidy(node.name?.value ?? ''),
        states: STATES.filter((state) => states.includes(state)),
      };
    });
}

async function ourControls(): Promise<Control[]> {
  const lines = (await w.agent.read({ mode: 'a11y', max_chars: 100_000 })).split('\n');
  return lines.flatMap((line) => {
    const [, role, hint, name = '', rest] = /^(\S+)(?: (hint:)?"(.*?)"(?= [^"]*$| =))?(.*)$/.exec(line)!;
    const words = rest.replace(/=".*"| of .*/, '').split(' ');
    const control = {
      role: AS_ARIA[role] ?? role,
      name: hint ? '' : name,
      states: STATES.filter((state) => words.includes(state)),
    };
    return ROLES.test(control.role) || role === 'clickable' ? control : [];
  });
}

function isSame(their: Control, our: Control) {
  // Chromium takes an <a> with a listener and no address for a link.
  const role = our.role === 'clickable' ? 'link' : our.role;
  // A star from a style sheet is told as `required`.
  const [theirName, ourName] = [their.name, our.name].map((name) => name.replace(/ |\*$/g, ''));
  // A read cuts a long name, and adds the words that the control shows where those say something else.
  const isCut = ourName.endsWith('…') && theirName.startsWith(ourName.slice(0, -1));
  return (
    role === their.role &&
    our.states.join() === their.states.join() &&
    (ourName === theirName || isCut || our.name.startsWith(`${their.name}: `))
  );
}

/** Lines that only Chromium has begin with "-", and those that only the read has with "+". */
async function differences() {
  const [theirs, ours] = [await chromiumsControls(), await ourControls()];
  assert.ok(theirs.length + ours.length > 0 || /draggable|clickable/.test(await w.agent.read()));
  const missing = theirs.filter((their) => {
    const at = ours.findIndex((our) => isSame(their, our));
    return at < 0 || !ours.splice(at, 1);
  });
  // ARIA has no role for what only takes a click.
  const added = ours.filter(({ role }) => role !== 'clickable');
  return [...missing.map((each) => `- ${lineOf(each)}`), ...added.map((each) => `+ ${lineOf(each)}`)];
}

/** For each page, the differences that are meant, by their reasons. */
const MEANT: Record<string, Record<string, RegExp>> = {
  'Ant Design': { 'The steppers are transparent until the pointer is over the field': /^- button "(In|De)crease/ },
  Ionic: { 'The button is out of sight, so what is drawn for it has the ref': /^- button "(Fruit|Basket), Apple"/ },
  'jQuery UI': { 'The steppers are aria-hidden, but a person sees them': /^\+ button ""$/ },
  Quill: { 'Chromium gives an editable element no role': /^\+ textbox ""$/ },
  Gitea: {
    'A button that states the role of a menu is still pressed': /^\+ button "Add File"/,
    'An avatar with an empty alt is named by its title': /^- link ""$|^\+ link "tester"$/,
    'A time is read as it is shown, not as it is labelled': /^- link ".* UTC"$|^\+ link "(now|.* ago)"$/,
    'A native date field is one control': /^- (button "Show date picker"|spinbutton "(Month|Day|Year)")$/,
    'Chromium drops aria-checked from a button': /^- button ""$|^\+ button "" unchecked$/,
  },
};

async function compare(page: string, url: string) {
  await w.agent.ok('web_navigate', { url });
  const meant = Object.values(MEANT[page] ?? {});
  const unexplained = (await differences()).filter((line) => !meant.some((pattern) => pattern.test(line)));
  assert.deepEqual(unexplained, [], url);
}

for (const library of LIBRARIES) test(library, () => compare(library, galleryPage(w.site, library)));

test('ag-grid, whose whole rows web_extract gathers', async () => {
  await compare('ag-grid', gridPage(w.site));
  const { notes } = await w.agent.ok('web_read');
  assert.match(notes.join(), /500 rows draws only its rows and columns in view/);
  const { count, rows } = await w.agent.ok('web_extract', { selector: refOf(notes.join(), 'web_extract'), limit: 40 });
  const row = (number: number) =>
    Object.fromEntries(Array.from({ length: GRID.columns }, (_, at) => [`C${at + 1}`, `r${number}c${at + 1}`]));
  assert.deepEqual([count, rows], [GRID.rows, Array.from({ length: 40 }, (_, at) => row(at + 1))]);
});

test('Gitea', { skip: giteaProgram.skip }, async (t) => {
  const gitea = await startGitea();
  t.after(() => gitea.stop());
  await gitea.api('/user/repos', { name: 'demo', auto_init: true, issue_labels: 'Default' });
  await gitea.api(`/repos/${USER.name}/demo/issues`, { title: 'Tea', body: '- [x] Boil\n- [ ] Pour' });
  await t.test('/user/login', () => compare('Gitea', `${gitea.url}/user/login`));
  await w.agent.ok('web_type', { selector: '#user_name', text: USER.name });
  await w.agent.ok('web_type', { selector: '#password', text: USER.password, submit: true });
  const repo = `/${USER.name}/demo`;
  for (const path of ['/repo/create', '/user/settings', repo, `${repo}/issues`, `${repo}/issues/1`, `${repo}/settings`])
    await t.test(path, () => compare('Gitea', gitea.url + path));
});
