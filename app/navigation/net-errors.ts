const CAUSES: [RegExp, string][] = [
  [/CONNECTION_REFUSED/, 'the connection was refused. Check the port, and that the server is running'],
  [/NAME_NOT_RESOLVED|NAME_RESOLUTION/, 'the host is unknown (its name does not resolve). Check the spelling'],
  [
    /CERT_/,
    'its security certificate is not trusted (self-signed, expired or for another name). Perch does not go past that; tell the user',
  ],
  [/SSL_/, 'no secure connection could be made. If the server speaks plain HTTP, use http://'],
  [/TOO_MANY_REDIRECTS/, 'it redirects in a loop. The site may need a fresh sign-in (web_login)'],
  [
    /UNSAFE_REDIRECT|UNKNOWN_URL_SCHEME|DISALLOWED_URL_SCHEME|INVALID_REDIRECT/,
    'it redirects to an address that is not http or https. Try another page',
  ],
  [
    /CONNECTION_(RESET|CLOSED|ABORTED)|EMPTY_RESPONSE|LENGTH_MISMATCH|INCOMPLETE_CHUNKED/,
    'the connection was cut before the page had arrived. Try again',
  ],
  [/TIMED_OUT/, 'the server did not answer. Try again later'],
  [/INTERNET_DISCONNECTED|NETWORK_CHANGED|ADDRESS_UNREACHABLE/, 'the network cannot reach it. Check the connection'],
  [/UNSAFE_PORT/, 'browsers refuse that port, which belongs to another protocol. Use another'],
  [/PROXY|SOCKS|TUNNEL/, 'the proxy could not connect to it. Try again, and check the proxy settings'],
  [/CACHE_MISS/, 'that page was the answer to a form, which would have to be sent again. Navigate to it instead'],
  [
    /INVALID_(HTTP_)?RESPONSE|CONTENT_DECODING/,
    'the server sent something that is not a valid page. Check the address',
  ],
  [/FILE_TOO_BIG/, 'the document is larger than Perch loads, or never ends. Try a smaller page'],
  [/ABORTED/, 'the load was called off before a page arrived. Try again'],
];

/** Explains a Chromium network error in plain words, with a next step. */
export function explainNetError(netError: string): string {
  const name = netError.replace(/^net::/, '');
  return `${CAUSES.find(([pattern]) => pattern.test(name))?.[1] ?? 'the network failed. Try again'} (${name})`;
}
