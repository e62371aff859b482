// tests/stored/with-recipes is a home folder as commit de7dcd4 wrote it, less Chromium's caches.
import { cpSync, globSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { Rig } from './rig.ts';
import { startShop } from './stored-shop.ts';

export const STORED = join(import.meta.dirname, '../stored/with-recipes');
export const session = 'Work';

export async function storedHome(t, options = {}) {
  const shop = await startShop();
  const rig = new Rig({ ...options, args: shop.args });
  t.after(() => rig.stop().finally(() => shop.site.close()));
  cpSync(STORED, rig.home.root, { recursive: true });
  // Chromium lets no cookie last over 400 days. It counts microseconds from 1601.
  using cookies = new DatabaseSync(globSync(join(rig.home.root, 'profiles/*/local/Cookies'))[0]);
  cookies.exec(`UPDATE cookies SET expires_utc = (unixepoch() + 11644473600 + 86400) * 1000000`);
  return { rig, shop };
}

export async function loginIn(rig, shop) {
  const agent = await rig.connect();
  await agent.ok('web_navigate', { url: 'http://www.shop.test/', session });
  const { cookie = '' } = shop.site.requests.findLast(({ url }) => url === '/').headers;
  return cookie.split('; ').sort();
}
