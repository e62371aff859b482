/** Reads cookies and storage from an external browser. */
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

/** The protocol cannot list the origins that have storage, so they are inferred. Those of `url`'s site come first. */
export function likelyOrigins(url: URL, visits: URL[], cookies: Cookie[]): string[] {
  const isOwn = (origin: string): boolean => siteOf(origin) === siteOf(url.href);
  // A same-site frame has storage but no history entry, so cookies are a clue too.
  const origins = [...[url, ...visits].map(({ origin }) => origin), ...cookies.map(originOfCookie).filter(isOwn)];
  return [...new Set([...origins.filter(isOwn), ...origins])];
}

function originOfCookie({ domain, sourceScheme, sourcePort }: Cookie): string {
  const address = `${sourceScheme === 'NonSecure' ? 'http' : 'https'}://${domain.replace(/^\./, '')}:${sourcePort}`;
  return URL.parse(address)?.origin ?? '';
}

/**
 * Navigates one page to each origin in turn. Every request gets an empty response, and service workers are bypassed.
 */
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
    const params = { expression, awaitPromise: true, returnByValue: true };
    const answer = await browser.send('Runtime.evaluate', params, page);
    if (answer.exceptionDetails) throw new Error("a site's storage could not be read");
    return answer.result.value;
  };
  const storage = new Map<string, Stores>();
  for (const origin of origins.slice(0, MAX_ORIGINS)) {
    await browser.send('Page.navigate', { url: `${origin}/` }, page);
    // The page does not get an origin that is upgraded to https, or whose port Chromium blocks.
    if ((await evaluate('origin')) === origin) storage.set(origin, (await OriginStorage.read(evaluate)).stores);
  }
  return storage;
}
