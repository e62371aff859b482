import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { Site } from './site.ts';

export const MEMBER = { name: 'ada.lovelace@example.test', password: 'planted Pa55 & wörd=7' };
export const NAME_FIELD = '<label>User <input name=user></label>';
export const PASSWORD_FIELD = '<label>Password <input name=password type=password></label>';

export const signInPage = (fields: string, attributes = '') =>
  `<title>Sign in</title><h1>Sign in</h1><form method=post ${attributes}>${fields}<button>Continue</button></form>`;

/** A site whose logins a test can end, and that keeps count of what it is sent. */
export async function startMembersSite() {
  const site = await Site.start();
  const sessions = new Set<string>();
  const members = {
    site,
    password: MEMBER.password,
    /** Every password that it has been sent. */
    tries: [] as string[],
    /** What members have opened and sent. */
    opened: [] as string[],
    notes: [] as string[],
    form: (_sent: URLSearchParams) => signInPage(NAME_FIELD + PASSWORD_FIELD),
    wall: (response, path: string) => redirect(response, `/login?next=${encodeURIComponent(path)}`),
    /** May answer a password's request itself, and then returns true. */
    onTry: (_response): unknown => false,
    onNote: () => undefined as unknown,
    expire: () => sessions.clear(),
    newCookie() {
      const id = randomUUID();
      sessions.add(id);
      return { 'set-cookie': `sid${site.port}=${id}; HttpOnly; Path=/` };
    },
    /** A page for members only. */
    page: (path: string, body: (sent: URLSearchParams, query: URLSearchParams) => string) =>
      site.route(async (request, response) => {
        const sent = new URLSearchParams(await text(request));
        if (![...sessions].some((id) => request.headers.cookie?.includes(id)))
          return sent.has('password') ? signIn(sent, request.url!, response) : members.wall(response, request.url!);
        members.opened.push(request.url!);
        show(response, body(sent, new URL(request.url!, site.url).searchParams));
      }, path),
    home: '',
    [Symbol.dispose]: () => site.close(),
  };
  const signIn = (sent: URLSearchParams, next: string, response) => {
    if (!sent.has('password')) return show(response, members.form(sent));
    members.tries.push(sent.get('password')!);
    if (members.onTry(response)) return;
    if (sent.get('user') !== MEMBER.name || sent.get('password') !== members.password)
      return show(response, `${members.form(new URLSearchParams())}<p role=alert>Wrong password</p>`);
    redirect(response, next, members.newCookie());
  };
  site.route(async (request, response) => {
    const next = new URL(request.url!, site.url).searchParams.get('next') ?? '/home';
    signIn(new URLSearchParams(await text(request)), next, response);
  }, '/login');
  members.home = members.page('/home', () => '<title>Home</title>Members only');
  return members;
}

export function redirect(response, location: string, headers = {}) {
  return response.writeHead(303, { location, ...headers }).end();
}

export function show(response, html: string) {
  return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(html);
}
