import assert from 'node:assert/strict';
import type { Agent } from '../support/rig.ts';
import { Site } from '../support/site.ts';

export const SESSIONS = ['a', 'b', 'c', 'd', 'e'];

/** Each page shows the token in its address and the cookies it was sent, so a crossed answer or a lost login shows. */
export async function startSoakSite() {
  const site = await Site.start();
  const echoed: string[] = [];
  const echo = site.route(async (request, response) => {
    echoed.push((await request.toArray()).join(''));
    response.end(`Echo ${echoed.at(-1)}`);
  });
  const send = `fetch('${echo}', { method: 'POST', body: document.querySelector('input').value })`;
  const html = { 'content-type': 'text/html' };
  const page = site.route(({ url, headers }, response) =>
    response.writeHead(200, html).end(
      `<h1>Token ${url!.split('?')[1]}.</h1><p>Cookies ${headers.cookie}</p><input><p id=out></p>
      <button onclick="${send}.then(async (reply) => (out.innerText = await reply.text()))">Echo</button>${'<p>Words <a href=#>link</a>'.repeat(50)}`,
    ),
  );
  return {
    site,
    page,
    /** Every token that the site was sent. */
    echoed,
    signIn: (agent: Agent, session: string) =>
      agent.ok('web_navigate', {
        url: site.page('In', { headers: { 'set-cookie': `user=${session}; HttpOnly` } }),
        session,
      }),
    /** Five calls, each with the words that a true answer holds. */
    round: (session: string, token: string): [string, object, string][] => [
      ['web_navigate', { url: `${page}?${token}`, session }, token],
      ['web_read', { session }, `Token ${token}.\nCookies user=${session}`],
      ['web_type', { selector: 'input', text: token, session }, token],
      ['web_click', { selector: 'button', session }, `Echo ${token}`],
      token.endsWith('0')
        ? ['web_screenshot', { session }, 'viewport']
        : ['web_find', { query: 'Token', session }, token],
    ],
    [Symbol.dispose]: () => site.close(),
  };
}

export async function runRound(agent: Agent, calls: [string, object, string][]) {
  for (const [tool, input, words] of calls) {
    const { text } = await agent.ok(tool, input);
    assert.ok(text.includes(words), `${tool} should hold ${words}:\n${text.slice(0, 500)}`);
  }
}
