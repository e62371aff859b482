/** What the contenders open. */
import { startGitea, USER } from '../support/gitea.ts';
import { DOC_PAGES, servePythonDocs } from '../support/python-docs.ts';
import { REDRAWING_APP } from './redraw-job.ts';

const COUNTER =
  '<h1>Counter</h1><button onclick="n.innerText = `Clicks: ${++window.c}`">Count</button><p id=n></p><script>c = 0</script>';
const END = '<p>Please donate.';
const ROWS = 5000;
const ISSUES = 20;

/** The last words of every page, which a read must reach. */
export const LAST_WORDS = /Please donate|Powered by Gitea/;

export async function servePages() {
  const [docs, gitea] = await Promise.all([servePythonDocs(), startGitea()]);
  const row = (index: number) => `<tr><td>Order ${index}<td>${index % 97} items<td><a href=#${index}>Open</a>`;
  const rows = Array.from({ length: ROWS }, (_, index) => row(index)).join('');
  docs.app.get('/small', (_request, response) => response.send(`<title>Small</title>${COUNTER}${END}`));
  docs.app.get('/rows', (_request, response) =>
    response.send(`<title>Rows</title>${COUNTER}<table>${rows}</table>${END}`),
  );
  docs.app.get('/redraws', (_request, response) => response.send(REDRAWING_APP));
  await gitea.api('/user/repos', { name: 'demo', auto_init: true });
  for (let issue = 1; issue <= ISSUES; issue++)
    await gitea.api(`/repos/${USER.name}/demo/issues`, { title: `Export ${issue} loses its last row` });
  return {
    origin: docs.url,
    giteaServer: gitea,
    small: (round = 0) => `${docs.url}/small?${round}`,
    rows: `${docs.url}/rows`,
    redraws: `${docs.url}/redraws`,
    docs: (round: number) => `${docs.url}/${DOC_PAGES[round % DOC_PAGES.length]}`,
    huge: (round: number) => `${docs.url}/library/stdtypes.html?${round}`,
    gitea: (round: number) => `${gitea.url}/${USER.name}/demo/issues?${round}`,
    async [Symbol.asyncDispose]() {
      docs.close();
      await gitea.stop();
    },
  };
}
