import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { text } from 'node:stream/consumers';
import { atChromium } from './chromium.ts';
import { DATABASE_SCRIPT } from './databases.ts';
import { eventually } from './rig.ts';
import { Site } from './site.ts';

export const PASSWORD = 'correct-horse';
const HTML = { 'content-type': 'text/html' };
/** Tells the server once the page can take input. */
const READY = `<script>requestAnimationFrame(() => requestAnimationFrame(() => fetch('/ready')))</script>`;

/**
 * An app whose login comes from a provider on another site, and is spread over every kind of storage. The provider
 * refuses Electron and automation. The app's `/bound` takes the login only from the browser that made it.
 */
export async function startSingleSignOn() {
  const [app, provider] = await Promise.all([Site.start(), Site.start()]);
  const [appUrl, providerUrl] = [`http://app.localhost:${app.port}`, `http://provider.localhost:${provider.port}`];
  const secret = randomUUID();
  const events = new EventEmitter();
  for (const site of [app, provider])
    site.route((_request, response) => response.end(() => events.emit('ready')), '/ready');

  provider.route(async (request, response) => {
    const back = new URL(request.url!, providerUrl).searchParams.get('back');
    const show = (html: string) => response.writeHead(200, HTML).end(html + READY);
    if (request.headers['user-agent']!.includes('Electron'))
      return show(`<title>Refused</title><h1>Couldn't sign you in</h1>This browser or app may not be secure.`);
    if ((await text(request)) === `automated=false&password=${PASSWORD}`) {
      const location = `${appUrl}/callback?back=${back}`;
      return response.writeHead(303, { location, 'set-cookie': `account=${secret}; Max-Age=9999; HttpOnly` }).end();
    }
    return show(`<title>Provider</title><form method=post><input type=hidden name=automated>
      <input type=password name=password style="width: 90vw; height: 90vh" onclick="fetch('/clicked')"></form>
      <script>document.forms[0].automated.value = navigator.webdriver; localStorage.hint = '${secret}'</script>`);
  }, '/sign-in');
  provider.route(({ headers }, response) => {
    const cookie = headers.cookie?.includes(secret) ? 'cookie' : 'no cookie';
    response
      .writeHead(200, HTML)
      .end(`${cookie}, <script>document.write(localStorage.hint ? 'item' : 'no item')</script>`);
  }, '/account');

  app.route(({ url, headers }, response) => {
    const cookies = [
      `sid=${secret}; HttpOnly`,
      `lasting=${secret}; Max-Age=9999`,
      `__Host-chip=${secret}; Secure; Path=/; SameSite=None; Partitioned`,
      `made-in=${headers['user-agent']!.length}`,
    ];
    const back = new URL(url!, appUrl).searchParams.get('back');
    response.writeHead(200, { ...HTML, 'set-cookie': cookies }).end(`${DATABASE_SCRIPT}<script>
      localStorage.token = 'in localStorage';
      navigator.serviceWorker.register('/worker.js').then(() => put({ token: 'in IndexedDB' })).then(() => location.replace('${back}'))</script>`);
  }, '/callback');
  app.page(`onfetch = (event) => event.respondWith(fetch(event.request))`, {
    path: '/worker.js',
    headers: { 'content-type': 'text/javascript' },
  });
  for (const path of ['/inbox', '/bound']) {
    app.route(({ headers: { cookie = '', 'user-agent': agent = '' } }, response) => {
      const isIn =
        cookie.split(secret).length === 4 && (path === '/inbox' || cookie.includes(`made-in=${agent.length}`));
      if (!isIn) return response.writeHead(302, { location: `${providerUrl}/sign-in?back=${path}` }).end();
      return response.writeHead(200, HTML).end(`<title>Inbox</title>${DATABASE_SCRIPT}<p id=p>Loading…</p>
        <script>get().then((user) => (p.innerText = \`Mail: \${localStorage.token}, \${user?.token}\`))</script>${READY}`);
    }, path);
  }

  const ready = () => once(events, 'ready', { signal: AbortSignal.timeout(60_000) });
  return {
    app,
    provider,
    appUrl,
    providerUrl,
    secret,
    inbox: `${appUrl}/inbox`,
    MAIL: 'Mail: in localStorage, in IndexedDB',
    ready,
    /** `opening` is what makes Chromium open. */
    async signIn(opening?: () => unknown) {
      await Promise.all([ready(), opening?.()]);
      // Chromium drops input until the page has first been drawn, which the page cannot tell.
      const clicks = () => provider.requests.filter(({ url }) => url === '/clicked').length;
      const before = clicks();
      await eventually(() => atChromium.click('Provider').then(() => clicks() > before));
      await Promise.all([ready(), atChromium.type(`${PASSWORD}\n`)]);
    },
    close: () => [app, provider].forEach((site) => site.close()),
  };
}
