/** In real apps, browsing asks nothing and each change asks once. Each app's own database is the judge. */
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { ADMIN, djangoProgram, startDjango } from '../support/django.ts';
import { giteaProgram, startGitea, USER } from '../support/gitea.ts';
import { openPanel } from '../support/panel.ts';
import { Rig } from '../support/rig.ts';

type Step = [tool: string, input: object];

const go = (url: string): Step => ['web_navigate', { url }];
const click = (selector: string): Step => ['web_click', { selector }];
const link = (name: string) => click(`role=link[name="${name}"]`);
const button = (name: string) => click(`role=button[name="${name}"]`);
const type = (selector: string, text: string, submit = false): Step => ['web_type', { selector, text, submit }];
const back: Step = ['web_tabs', { action: 'back' }];

/** An app that has signed in, and a person who is asked from then on. */
async function watched(t, signIn: Step[]) {
  const rig = await Rig.start({ driven: true });
  t.after(() => rig.stop());
  const agent = await rig.connect();
  for (const step of signIn) await agent.ok(...step);
  await rig.set('confirm_changes', true);
  const panel = await openPanel(rig);
  const card = panel.page.getByRole('region', { name: 'A change waits for you' });
  const press = (name: string) => async () => {
    const pressed = (await panel.button(name).elementHandle())!;
    await pressed.click();
    await card.waitFor({ state: 'detached' }).catch(() => undefined);
  };

  /** Runs the steps, and gives the questions that they raised. */
  async function asked(steps: Step[], reply = press('Allow')) {
    const questions: string[] = [];
    let last;
    for (const step of steps) {
      assert.ok(last?.ok !== false, last?.text);
      last = undefined;
      const call = agent.call(...step).then(
        (answer) => (last = answer),
        () => (last = { ok: false }),
      );
      while (!last) {
        await Promise.race([call, card.waitFor().catch(() => undefined)]);
        if (!(await card.isVisible())) continue;
        questions.push(await card.innerText());
        await reply();
        if (rig.process.signalCode) await call;
      }
    }
    return { questions, last };
  }

  return {
    async asks(times: number, steps: Step[]) {
      const { questions, last } = await asked(steps);
      assert.equal(last.ok, true, last.text);
      assert.equal(questions.length, times, questions.join('\n\n'));
    },
    /** Ends with Perch killed. */
    async stopsEachWay(steps: Step[], dump: () => unknown) {
      const before = await dump();
      const ways = [
        press('Don’t Allow'),
        () => press('Pause')().then(() => panel.button('Resume').click()),
        () => agent.ok('web_tabs', { action: 'close' }).then(() => card.waitFor({ state: 'detached' })),
        () => rig.kill(),
      ];
      for (const stop of ways) {
        const { questions, last } = await asked(steps, stop);
        assert.deepEqual([questions.length, last.ok], [1, false]);
        assert.deepEqual(await dump(), before);
      }
    },
  };
}

describe('asking before changes', () => {
  test('in Django’s admin', { skip: djangoProgram.skip }, async (t) => {
    const django = await startDjango();
    t.after(() => django.stop());
    const home = go(`${django.url}/admin/`);
    const users = go(`${django.url}/admin/auth/user/`);
    const person = await watched(t, [
      go(`${django.url}/admin/login/?next=/admin/`),
      type('#id_username', ADMIN.name),
      type('#id_password', ADMIN.password, true),
    ]);
    const filter = (query: string) => click(`#changelist-filter a[href*="${query}"]`);
    const browsing = [
      [home, link('Users'), link('2'), link('3'), link('1'), link('Email address'), link('Last name'), users],
      [filter('is_active__exact=1'), filter('is_staff__exact=0'), click('text=Clear all filters')],
      [type('#searchbar', 'user01', true), type('#searchbar', 'user12'), button('Search'), link('user120')],
      [link('History'), back, link('Delete'), click('text=No, take me back'), users, click('#action-toggle')],
      [
        ['web_select', { selector: '[name=action]', values: ['Delete selected users'] }],
        ['web_scroll', { direction: 'down' }],
      ],
      [
        click('#toggle-nav-sidebar'),
        click('#toggle-nav-sidebar'),
        link('Groups'),
        link('Add group'),
        back,
        link('Add group'),
      ],
      [type('#id_permissions_input', 'log'), link('Choose all'), link('Home')],
    ].flat() as Step[];
    assert.ok(browsing.length >= 30);
    await person.asks(0, browsing);

    await person.asks(1, [
      go(`${django.url}/admin/auth/group/add/`),
      type('#id_name', 'Editors'),
      click('[name=_continue]'),
    ]);
    assert.match(django.dump(), /"Editors"/);
    await person.asks(1, [type('#id_name', 'Writers'), click('[name=_continue]')]);
    assert.match(django.dump(), /"Writers"/);
    await person.asks(1, [link('Delete'), click('[type=submit][value^=Yes]')]);
    assert.doesNotMatch(django.dump(), /"Writers"/);
    await person.stopsEachWay(
      [users, link('user007'), link('Delete'), click('[type=submit][value^=Yes]')],
      django.dump,
    );
  });

  test('in Gitea', { skip: giteaProgram.skip }, async (t) => {
    const gitea = await startGitea();
    t.after(() => gitea.stop());
    const api = `/repos/${USER.name}/demo`;
    const repo = `${gitea.url}/${USER.name}/demo`;
    await gitea.api('/user/repos', { name: 'demo', auto_init: true, issue_labels: 'Default' });
    for (let index = 1; index <= 25; index++)
      await gitea.api(`${api}/issues`, { title: `Task ${index}`, body: 'To do' });
    const person = await watched(t, [
      go(`${gitea.url}/user/login`),
      type('#user_name', USER.name),
      type('#password', USER.password, true),
    ]);
    const tab = (path: string) => click(`overflow-menu a[href$="${path}"]`);
    const choose = (selector: string, value: string): Step => ['web_select', { selector, values: [value] }];
    const browsing = [
      [
        go(gitea.url),
        link('Explore'),
        type('[name=q]', 'demo', true),
        link('demo'),
        click('#repo-files-table >> text=README.md'),
      ],
      [link('Blame'), link('History'), link('Initial commit'), tab('/issues'), link('Next'), link('Previous')],
      [choose('text=Sort', 'Oldest'), link('Task 3'), back, type('[name=q]', 'Task 12', true), tab('/issues')],
      [
        choose('.label-filter', 'bug'),
        tab('/issues'),
        link('Labels'),
        click('a[href$="demo/milestones"]'),
        tab('/pulls'),
        tab('/releases'),
      ],
      [
        tab('/wiki'),
        tab('/activity'),
        tab('/settings'),
        button('Delete This Repository'),
        ['web_press', { keys: 'Escape' }],
      ],
      [go(`${gitea.url}/notifications`), go(`${repo}/issues/2`), ['web_hover', { selector: '#issue-title-edit-show' }]],
    ].flat() as Step[];
    assert.ok(browsing.length >= 30);
    await person.asks(0, browsing);

    const comments = () => gitea.api(`${api}/issues/26/comments`);
    const comment = [go(`${repo}/issues/26`), type('#comment-form textarea', 'Agreed'), click('#comment-button')];
    await person.asks(1, [go(`${repo}/issues/new`), type('#issue_title', 'Tea'), button('Create Issue')]);
    await person.asks(1, [
      click('#issue-title-edit-show'),
      type('#issue-title-editor input', 'Coffee'),
      click('#issue-title-editor >> text=Save'),
    ]);
    assert.equal((await gitea.api(`${api}/issues/26`)).title, 'Coffee');
    await person.asks(1, comment);
    assert.deepEqual(
      (await comments()).map(({ body }) => body),
      ['Agreed'],
    );
    await person.asks(1, [go(`${repo}/issues/25`), button('Delete'), click('.modal .ok')]);
    await assert.rejects(gitea.api(`${api}/issues/25`));
    await person.stopsEachWay([['web_tabs', { action: 'new' }], ...comment], comments);
  });
});
