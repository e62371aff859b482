import assert from 'node:assert/strict';
import { test } from 'node:test';
import { perchCommand } from '../support/command.ts';
import { world } from '../support/world.ts';

const w = world({ driven: true });

test('on an Electron that has lost its private parts, tabs still work and doctor names each', async (t) => {
  assert.deepEqual(await w.rig.command('app.electronLacks'), []);
  await w.rig.electron.evaluate(({ app }) => {
    app.on('web-contents-created', (_event, contents) => {
      contents.removeAllListeners('-run-dialog');
      Object.defineProperty(contents, '_setOwnerWindow', { value: undefined });
    });
  });
  await w.open('<button onclick="this.textContent = `Pressed`">Press</button>');
  assert.match((await w.agent.ok('web_click', { selector: 'button' })).changes, /Pressed/);

  const command = perchCommand({ PERCH_HOME: w.rig.home.root, HOME: w.rig.dataFolder, XDG_CONFIG_HOME: '' });
  t.after(command.end);
  const { code, stdout } = await command.perch('doctor');
  assert.equal(code, 1);
  assert.match(stdout, /FAULT +Electron: It lacks _setOwnerWindow.*\nFAULT +Electron: It lacks -run-dialog/);
});
