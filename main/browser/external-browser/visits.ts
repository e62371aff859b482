import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWeb } from '#app/addresses/url.ts';

export function historyFile(folder: string): string {
  return join(folder, 'Default/History');
}

/**
 * Where a closed browser has been, latest first, redirects included. The protocol has no list of the origins that
 * have storage, so they are taken from here. Empty if a policy keeps the browser from having a history.
 */
export async function readVisits(folder: string): Promise<URL[]> {
  if (!existsSync(historyFile(folder))) return [];
  const { DatabaseSync } = await import('node:sqlite');
  try {
    using history = new DatabaseSync(historyFile(folder));
    return history
      .prepare('SELECT urls.url FROM visits JOIN urls ON urls.id = visits.url ORDER BY visits.id DESC LIMIT 2000')
      .all()
      .map(({ url }) => URL.parse(String(url)))
      .filter(isWeb);
  } catch {
    return [];
  }
}
