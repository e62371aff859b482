import { Site } from './site.ts';

/** The site that tests/stored/with-recipes was used on, under a name that keeps its addresses the same on any port. */
export async function startShop() {
  const site = await Site.start();
  const notes: string[] = [];
  site.page('Signed in', {
    path: '/in',
    headers: { 'set-cookie': ['lasting=planted-4711; Max-Age=34560000', 'brief=1'] },
  });
  site.page('Files', { path: '/files' });
  site.page(
    `<label>Note <input></label><p role=status></p><button onclick="fetch('/notes', { method: 'POST', body: document.querySelector('input').value })
      .then(() => document.querySelector('p').textContent = 'Noted')">Go</button>`,
    { path: '/' },
  );
  site.route(async (request, response) => {
    notes.push((await request.toArray()).join(''));
    response.end();
  }, '/notes');
  return { site, notes, args: [`--host-resolver-rules=MAP *.shop.test 127.0.0.1:${site.port}`] };
}
