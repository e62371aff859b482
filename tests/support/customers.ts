import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import type { Site } from './site.ts';

const escaped = (words: string) => words.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A small back office. Its ids, classes and row order are new on every page, and `saved` is its database. */
export function customers(site: Site, names: string[]) {
  const base = `/c${randomUUID().slice(0, 8).replace(/\d/g, 'x')}`;
  const shop = {
    url: `${site.url}${base}`,
    names,
    saved: [] as [name: string, note: string, plan: string][],
    banner: '',
    saveLabel: 'Save',
    /** Runs before a form is taken. What it gives is shown over the form in place of saving it. */
    vet: (_note: string): string | undefined | Promise<string | undefined> => undefined,
    signedOut: false,
  };
  let turn = 0;
  const noise = () => `id="i${randomUUID().slice(0, 6)}" class="c${randomUUID().slice(0, 6)}"`;
  const page = (body: string) => `<meta charset=utf-8>${shop.banner}<main ${noise()}>${body}</main>`;
  const html = { 'content-type': 'text/html' };

  site.route((request, response) => {
    const cut = turn++ % shop.names.length;
    const rows = [...shop.names.slice(cut), ...shop.names.slice(0, cut)].map(
      (name) => `<tr ${noise()}><td>${escaped(name)}<td>${escaped(shop.names[0])}
        <td><a ${noise()} href="${base}/edit?name=${encodeURIComponent(name)}">Edit</a>`,
    );
    const done = new URL(request.url!, site.url).searchParams.get('saved');
    const message = done ? `<p role=status>Saved ${escaped(done)}.</p>` : '';
    response
      .writeHead(200, html)
      .end(page(`${message}<table><thead><tr><th>Name<th>Manager<th></thead>${rows.join('')}</table>`));
  }, base);

  site.route(async (request, response) => {
    const name = new URL(request.url!, site.url).searchParams.get('name')!;
    let complaint: string | undefined;
    if (request.method === 'POST') {
      const form = new URLSearchParams(await text(request));
      if (shop.signedOut) return response.writeHead(303, { location: `${base}/login` }).end();
      complaint = await shop.vet(form.get('note')!);
      if (complaint === undefined) {
        shop.saved.push([name, form.get('note')!, form.get('plan')!]);
        return response.writeHead(303, { location: `${base}?saved=${encodeURIComponent(name)}` }).end();
      }
    }
    response.writeHead(200, html).end(
      page(`<h1>${escaped(name)}</h1>${complaint ?? ''}<dl><dt>Balance<dd>=${name.length}+1</dl><form method=post>
        <label>Note <input name=note required ${noise()}></label>
        <label>Plan <select name=plan ${noise()}><option>Basic<option>Gold<option>Gold plus</select></label>
        <button ${noise()}>${shop.saveLabel}</button></form>`),
    );
  }, `${base}/edit`);
  site.page('<h1>Sign in</h1><form><input name=user><input type=password><button>Sign in</button></form>', {
    path: `${base}/login`,
  });
  return shop;
}

/** Does the job for one customer by refs, as a model would, and saves it. */
export async function teachNote(
  agent,
  shop: ReturnType<typeof customers>,
  name: string,
  input: { session?: string } = {},
  extracts = false,
) {
  const ref = async (pattern: RegExp) => pattern.exec(await agent.read(input))![1];
  await agent.ok('web_navigate', { url: shop.url, ...input });
  await agent.ok('web_click', { selector: await ref(/^\W*Ann \|.*(@e\d+)/m), ...input });
  if (extracts) await agent.ok('web_extract', { selector: 'dl', fields: { balance: 'dd' }, ...input });
  await agent.ok('web_type', { selector: await ref(/"Note" (@e\d+)/), text: 'first note', ...input });
  await agent.ok('web_select', { selector: await ref(/"Plan" (@e\d+)/), values: 'Gold', ...input });
  await agent.ok('web_click', { selector: await ref(/"Save" (@e\d+)/), ...input });
  shop.saved.length = 0;
  const parameters = { customer: 'Ann', note: 'first note' };
  return agent.ok('recipe_save', { name, description: 'Put a note on a customer', parameters, ...input });
}
