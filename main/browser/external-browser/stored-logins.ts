/** Reads what sites have stored in another browser. */
import { siteOf } from '#app/addresses/site.ts';
import { ignore } from '#app/base/async.ts';
import { siteOfCookie, type Cookie } from '../profile/cookie-jar.ts';
import { OriginStorage, type Stores } from '../profile/origin-storage.ts';
import type { Connection } from './connection.ts';

const MAX_ORIGINS = 40;

export async function readCookies(browser: Connection, isWanted: (site: string) => boolean): Promise<Cookie[]> {
  const { cookies } = await browser.send('Storage.getCookies', {});
  return cookies.filter((cookie) => !cookie.partitionKeyOpaque && isWanted(siteOfCookie(cookie)));
}

/** The protocol has no list of the origins that have storage, so they are inferred. The asked site's come first. */
export function likelyOrigins(url: URL, visits: URL[], cookies: Cookie[]): string[] {
  const isOwn = (origin: string): boolean => siteOf(origin) === siteOf(url.href);
  // A frame of the site's own shares its storage, and leaves no visit.
  const origins = [...[url, ...visits].map(({ origin }) => origin), ...cookies.map(originOfCookie).filter(isOwn)];
  return [...new Set([...origins.filter(isOwn), ...origins])];
}

function originOfCookie({ domain, sourceScheme, sourcePort }: Cookie): string {
  const address = `${sourceScheme === 'NonSecure' ? 'http' : 'https'}://${domain.replace(/^\./, '')}:${sourcePort}`;
  return URL.parse(address)?.origin ?? '';
}

/** One page goes from origin to origin. Perch answers its every request with nothing, ahead of any service worker. */
export async function readStorage(browser: Connection, page: string, origins: string[]): Promise<Map<string, Stores>> {
  const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
  browser.on('Fetch.requestPaused', ({ requestId }) => {
    const response = { requestId, responseCode: 200, responseHeaders, body: '' };
    browser.send('Fetch.fulfillRequest', response, page).catch(ignore);
  });
  await browser.send('Network.enable', {}, page);
  await browser.send('Network.setBypassServiceWorker', { bypass: true }, page);
  await browser.send('Fetch.enable', {}, page);
  const evaluate = async (expression: string): Promise<unknown> => {
    const question = { expression, awaitPromise: true, returnByValue: true };
    const answer = await browser.send('Runtime.evaluate', question, page);
    if (answer.exceptionDetails) throw new Error("a site's storage could not be read");
    return answer.result.value;
  };
  const storage = new Map<string, Stores>();
  for (const origin of origins.slice(0, MAX_ORIGINS)) {
    await browser.send('Page.navigate', { url: `${origin}/` }, page);
    // An origin that is now always sent to https, or on a port that is barred, is not the page's.
    if ((await evaluate('origin')) === origin) storage.set(origin, (await OriginStorage.read(evaluate)).stores);
  }
  return storage;
}
