import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { openPanel, rigWithOwnUser } from '../support/panel.ts';
import { eventually } from '../support/rig.ts';
import { startTrayBar, trayBarSkip } from '../support/tray-bar.ts';

/** Notes what the real tray is given from now on. Electron has no way to ask it. */
async function watchTray(rig) {
  const given = await rig.electron.evaluateHandle(({ Tray }) => {
    const latest = {};
    for (const method of ['setContextMenu', 'setImage']) {
      const real = Tray.prototype[method];
      Tray.prototype[method] = function (value) {
        real.call(this, value);
        latest[method] = value;
      };
    }
    return latest;
  });
  const status = () => given.evaluate((latest) => latest.setContextMenu?.items[0].label);
  return {
    status,
    says: (text) => eventually(async () => (await status()) === text, `the menu says "${text}"`),
    shows: (icon) => eventually(async () => (await given.evaluate((latest) => latest.setImage))?.includes(icon), icon),
    emit: (event) => given.evaluate((latest, name) => latest.setContextMenu.emit(name), event),
  };
}

const READY = 'Perch is ready, 1 app connected';

test('the real tray menu pauses, resumes, answers a request and quits', { skip: trayBarSkip }, async (t) => {
  const bar = await startTrayBar();
  const { rig } = rigWithOwnUser({ env: bar.env });
  t.after(() => rig.stop().finally(bar.close));
  await rig.launch();
  const tray = await watchTray(rig);
  const agent = await rig.connect('Writer');
  const panel = await openPanel(rig);
  const { page } = panel;
  const outcome = async () => (await agent.call('web_read')).error;
  // Linux does not say when the menu is open, so a redraw that is still to come would close it.
  const choose = async (status, ...keys) => {
    await tray.says(status);
    await bar.openMenu();
    await bar.press(...keys);
  };

  await choose(READY, 'Down', 'Return');
  await page.getByText('Perch is paused').waitFor();
  assert.equal(await outcome(), 'paused');
  await choose('Perch is paused', 'Down', 'Return');
  await page.getByText('Perch is paused').waitFor({ state: 'hidden' });

  await panel.show('Apps');
  await page.getByLabel('What an app may do by default').selectOption('Ask me');
  await panel.settled();
  assert.equal(await outcome(), 'waiting_for_person');
  await panel.button('Allow Once').waitFor();
  await choose('Perch needs you', 'Down', 'Down', 'Right', 'Up', 'Return');
  await panel.button('Allow Once').waitFor({ state: 'hidden' });
  assert.equal(await outcome(), 'not_permitted');

  await panel.button('Pause').click();
  const ended = once(rig.process, 'exit');
  await choose('Perch is paused', 'Up', 'Return');
  await ended;
});

test('an open tray menu is left alone until it closes', async () => {
  await using rig = rigWithOwnUser().rig;
  await rig.launch();
  const tray = await watchTray(rig);
  const panel = await openPanel(rig);
  await rig.connect('Writer');
  await tray.says(READY);

  // macOS raises these two events for a tray's menu. Linux does not.
  await tray.emit('menu-will-show');
  await panel.button('Pause').click();
  await tray.shows('paused');
  assert.equal(await tray.status(), READY);
  await tray.emit('menu-will-close');
  await tray.says('Perch is paused');
});
