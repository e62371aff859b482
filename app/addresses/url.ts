import { isIP } from 'node:net';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

const MAX_URL_CHARS = 32_000;
/** `localhost:3000` is a host and a port, not a scheme and a path. */
const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;

/** Parses a web address as a user would type it, adding the scheme if it is missing. */
export function parseAddress(typed: string): URL {
  const text = typed.replace(/^[\s\u200b]+|[\s\u200b]+$/g, '');
  const refuse = (why: string): Failure => new Failure('invalid_url', `${quote(text)} ${why}`);
  if (text.length > MAX_URL_CHARS) throw refuse(`is longer than ${MAX_URL_CHARS} characters.`);
  const hasScheme = SCHEME.test(text);
  const url = /^\/(?!\/)|^\./.test(text) ? null : URL.parse(hasScheme ? text : `http://${text.replace(/^\/\//, '')}`);
  if (!url || /%20/.test(url.hostname))
    throw refuse('is not a web address. Give a whole one, such as https://example.com/page.');
  if (!isWeb(url)) throw refuse('is not an http or https address, and Perch opens no other kind.');
  if (hasScheme || usuallyPlainHttp(url)) return url;
  return new URL(`https://${text.replace(/^\/\//, '')}`);
}

export function isWeb(url: URL | null): url is URL {
  return url?.protocol === 'http:' || url?.protocol === 'https:';
}

/** Hosts that cannot have a public certificate default to `http:`. */
function usuallyPlainHttp({ hostname, port }: URL): boolean {
  if (port === '443') return false;
  return (
    /(^|\.)(localhost|local)\.?$|^\[/.test(hostname) || isIP(hostname) !== 0 || (!hostname.includes('.') && port !== '')
  );
}

export function portOf(url: URL): number {
  return Number(url.port || (/^(https|wss):$/.test(url.protocol) ? 443 : 80));
}

export function withoutHash(url: string): string {
  return url.replace(/#.*/s, '');
}

/** Whether two URLs name the same page, ignoring the scheme, `www.`, the query and a trailing slash. */
export function isSamePage(one: string, other: string): boolean {
  const place = (address: string): string => {
    const url = URL.parse(address);
    const route = /^#!?(\/[^?]*)/.exec(url?.hash ?? '')?.[1] ?? '';
    return url
      ? `${url.host.replace(/^www\./, '')}${url.pathname.replace(/\/$/, '')}${route.replace(/\/$/, '')}`
      : address;
  };
  return place(one) === place(other);
}
