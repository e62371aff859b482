import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual, promisify } from 'node:util';
import { windowAt } from './panel.ts';
import { eventually, type Rig } from './rig.ts';

export const xdotool = async (...words: string[]) => (await promisify(execFile)('xdotool', words)).stdout.trim();

/** Gives the keyboard to the window with that title, once there is one. */
export async function focusWindow(title: string) {
  const search = () => xdotool('search', '--onlyvisible', '--name', title).catch(() => '');
  const [id] = (await eventually(search, `a window titled ${title}`)).split('\n');
  await xdotool('windowraise', id, 'windowfocus', '--sync', id);
  return id;
}

/** In the system's own file chooser, which drops keys while it is still looking a path up. */
export async function chooseFile(path: string) {
  await focusWindow('Choose a File');
  await xdotool('key', 'ctrl+l');
  await xdotool('type', '--delay', '40', path);
  await eventually(async () => {
    const isOpen = await xdotool('search', '--onlyvisible', '--name', 'Choose a File').catch(() => '');
    if (isOpen) await xdotool('key', 'alt+o');
    return !isOpen;
  });
}

/** The person at the recorder's window, which is open or about to be. The rig must be `driven`. */
export async function atRecorder(rig: Rig, origin: string) {
  const pane = await windowAt(rig, 'recorder.perch');
  const page = await windowAt(rig, origin);
  const button = (name: string) => pane.getByRole('button', { name, exact: true });
  const words = () => pane.locator('.steps .step-text').allInnerTexts();
  await button('Finish…').waitFor();
  return {
    pane,
    page,
    button,
    words,
    /** Waits until the steps after the first read so. */
    shows: async (...steps: string[]) => {
      await eventually(async () => isDeepStrictEqual((await words()).slice(1), steps)).catch(() => undefined);
      assert.deepEqual((await words()).slice(1), steps);
    },
    /** By the value as it was used, its parameter's name. */
    vary: async (names: Record<string, string>) => {
      await button('Finish…').click();
      for (const [value, name] of Object.entries(names)) {
        await pane.getByRole('checkbox', { name: value, exact: true }).first().check();
        await pane.getByLabel(`Name for ${value}`, { exact: true }).fill(name);
      }
    },
    /** For a button that closes the window. */
    end: async (name = 'Save Recipe') => {
      const closed = pane.waitForEvent('close');
      await button(name)
        .click()
        .catch(() => closed);
      await closed.catch(async () => assert.fail(await pane.locator('main').innerText()));
    },
  };
}

/** Closes the window that a test has left open. */
export async function discardRecording(rig: Rig) {
  const pane = rig.electron.windows().find((each) => each.url().includes('recorder.perch'));
  const closed = pane?.waitForEvent('close');
  await pane?.evaluate("bar.send({ do: 'discard' })").catch(() => undefined);
  await closed;
}

export async function startRecording(rig: Rig, name: string, url: string, session = 'default') {
  const saved = rig.command('recipes.record', { session, url, name, wait: true });
  saved.catch(() => undefined);
  const person = await atRecorder(rig, new URL(url).origin);
  return {
    ...person,
    saved,
    /** Gives the recipe's file. */
    save: async () => {
      await person.end();
      await saved;
      return JSON.parse(readFileSync((await rig.command('recipes.get', { session, name })).path, 'utf8'));
    },
  };
}
