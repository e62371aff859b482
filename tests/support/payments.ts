import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import type { Agent } from './rig.ts';
import type { Site } from './site.ts';

/** A page that pays by script, taught as a recipe. `paid` is the site's record, and `reply` decides each answer. */
export async function payments(site: Site, agent: Agent, name: string) {
  const bank = {
    paid: [] as string[],
    /** Runs once the payment has been made, unless it gives a status of 400 to 499. */
    reply: async (_to: string): Promise<[status: number, words: string] | undefined> => undefined,
    /** Runs as a page is asked for. */
    onPage: (): unknown => undefined,
  };
  const base = `/b${randomUUID().slice(0, 8).replace(/\d/g, 'x')}`;
  site.route(async (request, response) => {
    const to = await text(request);
    if (to.startsWith('bad')) return void response.writeHead(422).end('No such account');
    bank.paid.push(to);
    const [status, words] = (await bank.reply(to)) ?? [200, `Payment sent to ${to}`];
    response.writeHead(status).end(words);
  }, `${base}/pay`);
  const url = site.route(async (_request, response) => {
    if ((await bank.onPage()) === 'down') return void response.writeHead(503).end();
    response.setHeader('content-type', 'text/html; charset=utf-8')
      .end(`<h1>Payments</h1><input id=f aria-label=To><p id=p role=status></p>
      <button onclick="fetch('${base}/pay', { method: 'POST', body: f.value }).then((r) => r.text()).then((t) => p.textContent = t)">Pay</button>`);
  }, base);
  await agent.ok('web_navigate', { url });
  await agent.ok('web_type', { selector: '#f', text: 'teacher' });
  await agent.ok('web_click', { selector: 'button' });
  await agent.ok('recipe_save', { name, description: 'Pay', parameters: { to: 'teacher' } });
  bank.paid.length = 0;
  return bank;
}

export const payees = (...names: string[]) => names.map((to) => ({ to }));

export const statusesOf = ({ items }) => items.map(({ status }) => status);
