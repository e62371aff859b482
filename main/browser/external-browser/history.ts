import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWeb } from '#app/addresses/url.ts';

export function historyFile(folder: string): string {
  return join(folder, 'Default/History');
}

/**
 * A closed browser's history, latest first, redirects included. It is the clue to which origins have storage. Empty if
 * a policy turns history off.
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
