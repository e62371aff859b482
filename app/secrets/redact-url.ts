const REDACTED = '…';
const MAX_URL_CHARS = 500;

/** A path segment after one of these words is a secret, however short it is: `/verify/481516`. */
const NAMES_A_SECRET =
  /(?:^|[-_])(?:tokens?|codes?|otp|pin|keys?|secrets?|passwords?|reset|verify|verification|confirm|confirmation|activate|invite|invitations?|magic|magic-link|unsubscribe|sessions?|tickets?|auth|share|webhooks?)$/i;

/** Whether text may be a key or token. Words, small numbers and short mixes such as `v2` or `utf8` are not. */
export function looksRandom(text: string): boolean {
  const pieces = text.split(/[^\p{L}\p{M}\p{N}]+/u);
  const isMixed = (piece: string): boolean => /\d/.test(piece) && /[a-z]/i.test(piece);
  return (
    pieces.filter(isMixed).length > 1 ||
    pieces.some(
      (piece) =>
        /^[a-z]{20}|\d{9}/i.test(piece) ||
        (isMixed(piece) && piece.length >= 8) ||
        (piece.match(/[a-z][A-Z]/g)?.length ?? 0) > 2,
    )
  );
}

function redactPath(path: string): string {
  const segments = path.split('/');
  return segments
    .map((segment, index) => {
      const [name = '', ...parameters] = segment.split(';');
      const readable = new URLSearchParams(`s=${name.replaceAll('&', '%26')}`).get('s') ?? '';
      const afterSecretWord = NAMES_A_SECRET.test(segments[index - 1] ?? '') && name !== '';
      const isRoute = NAMES_A_SECRET.test(name) || /^(?:new|edit|log-?in|sign-?in|callback|email)$/.test(name);
      if (looksRandom(readable) || /[=@?]/.test(readable) || (afterSecretWord && !isRoute)) return REDACTED;
      return parameters.length > 0 ? `${name};${REDACTED}` : name;
    })
    .join('/');
}

/** Drops every value, because a form sent by GET puts whatever was typed in the query. */
function redactQuery(query: string): string {
  return query
    .split('&')
    .map((pair) => {
      const name = /^([\w.-]{1,40})=/.exec(pair)?.[1];
      return name && !looksRandom(name) ? `${name}=${REDACTED}` : REDACTED;
    })
    .join('&');
}

/** Only an app's route (`#/inbox`) is kept. Any other fragment can be a key, as in end-to-end encrypted links. */
function redactFragment(fragment: string): string {
  if (!/^!?\//.test(fragment)) return redactQuery(fragment);
  const [route = '', query] = fragment.split('?');
  return redactPath(route) + (query ? `?${redactQuery(query)}` : '');
}

/** Makes a URL safe to store or show: no credentials, no query values, and no path segment that may be a key. */
export function redactUrl(url: string): string {
  const typed = url.trim().slice(0, 8 * MAX_URL_CHARS);
  if (typed === '' || typed === 'about:blank') return typed;
  const opaque = /^(?:data|javascript|blob|file|mailto|tel|about|view-source):/i.exec(typed)?.[0];
  if (opaque) return `${opaque.toLowerCase()}${REDACTED}`;
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(typed);
  const isPath = /^\/(?!\/)/.test(typed);
  const parsed = URL.parse(hasScheme ? typed : `http://${isPath ? 'host' : ''}${typed}`);
  if (!parsed) return REDACTED;
  const safe = [
    hasScheme ? `${parsed.protocol}//` : '',
    isPath ? '' : parsed.host,
    redactPath(parsed.pathname),
    parsed.search && `?${redactQuery(parsed.search.slice(1))}`,
    parsed.hash && `#${redactFragment(parsed.hash.slice(1))}`,
  ].join('');
  return safe.length > MAX_URL_CHARS ? safe.slice(0, MAX_URL_CHARS - 1) + REDACTED : safe;
}
