import { execFile, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { startVirtualDisplay } from '#app/cli/runtime/display.ts';
import { needProgram } from './programs.ts';
import { eventually } from './rig.ts';

const ICON_PX = 24;

const linux = process.platform === 'linux';
const trayer = linux ? await needProgram('trayer', { apt: 'trayer' }) : undefined;
const xdotool = linux ? await needProgram('xdotool', { apt: 'xdotool' }) : undefined;

export const trayBarSkip = trayer && xdotool ? trayer.skip || xdotool.skip : 'the tray is driven through X11';

/** A display of its own with a real system tray in its top left corner, and a pointer and keys to work it. */
export async function startTrayBar() {
  const display = await startVirtualDisplay();
  // With no bus, Electron puts its icon in this tray and not in the desktop's.
  const env = { ...display.env, DBUS_SESSION_BUS_ADDRESS: 'disabled:', WAYLAND_DISPLAY: '', XDG_SESSION_TYPE: 'x11' };
  const options = { env: { ...process.env, ...env } };
  const x = async (...words: string[]) => (await promisify(execFile)(xdotool!.path, words, options)).stdout;
  const place = ['--edge', 'top', '--align', 'left', '--widthtype', 'request', '--height', String(ICON_PX + 2)];
  const bar = spawn(trayer!.path, place, { ...options, stdio: 'ignore' });

  function findWindow(fits: (left: number, width: number) => boolean) {
    return eventually(async () => {
      const listed = await x('search', '--onlyvisible', '--name', '', 'getwindowgeometry', '%@').catch(() => '');
      const windows = listed.matchAll(/Window (\d+)\s+Position: (\d+),[^G]+Geometry: (\d+)/g);
      return windows.find(([, , left, width]) => fits(Number(left), Number(width)))?.[1];
    }, `a window that fits ${fits.toString()}`);
  }

  await findWindow((left, width) => left === 0 && width < 2 * ICON_PX);
  return {
    env,
    /** Gives the id of the menu's window. */
    async openMenu() {
      await findWindow((left, width) => left < ICON_PX && width === ICON_PX);
      await x('mousemove', '13', '13', 'click', '3');
      return findWindow((left, width) => left < ICON_PX && width > 100 && width < 600);
    },
    press: (...keys: string[]) => x('key', ...keys),
    close: () => {
      bar.kill();
      display.lifeline.destroy();
    },
  };
}
