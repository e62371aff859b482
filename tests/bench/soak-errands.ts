/** The soak's longer jobs. Like a round, each is a list of calls with the words that a true answer holds. */
import type { Site } from '../support/site.ts';

const ITEMS = 5;

export function serveErrands(site: Site, echoPage: string) {
  const tokenOf = (url: string) => url.split('?')[1];
  const csv = site.route(({ url }, response) =>
    response
      .writeHead(200, { 'content-disposition': `attachment; filename=${tokenOf(url!)}.csv` })
      .end(`name,note\n${`row,${tokenOf(url!)}\n`.repeat(200)}`),
  );
  const desk = site.route(({ url }, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(
      `<h1>Desk ${tokenOf(url!)}.</h1><a href="${csv}?${tokenOf(url!)}">Export</a><p id=out></p>
      <input type=file onchange="files[0].text().then((text) => (out.innerText = 'Got ' + text.split('\\n')[1]))">`,
    ),
  );
  const steps = [
    { tool: 'web_navigate', arguments: { url: `${echoPage}?{{token}}` } },
    { tool: 'web_type', arguments: { selector: 'input', text: '{{token}}' } },
    { tool: 'web_click', arguments: { selector: 'button' } },
    { tool: 'web_read', arguments: { selector: '#out' } },
  ];
  return {
    files: (session: string, token: string): [string, object, string][] => [
      ['web_navigate', { url: `${desk}?${token}`, session }, token],
      ['web_click', { selector: 'a', session }, `${token}.csv`],
      ['web_read', { file: `${token}.csv`, session }, `row,${token}`],
      ['web_upload', { selector: 'input', paths: [`${token}.csv`], session }, `${token}.csv`],
      ['web_wait_for', { text: `Got row,${token}`, session }, 'ok: true'],
      ['web_save', { name: `${token}.pdf`, session }, `${token}.pdf`],
      ['web_read', { file: `${token}.pdf`, session }, `Desk ${token}.`],
    ],
    recipe(session: string, token: string, name: string): [string, object, string][] {
      const each = Array.from({ length: ITEMS }, (_, item) => ({ token: `${token}i${item}` }));
      return [
        ['recipe_save', { name, description: 'Echo a token', steps, parameters: { token }, session }, name],
        ['recipe_run', { name, each, session }, `Echo ${each.at(-1)!.token}`],
      ];
    },
  };
}
