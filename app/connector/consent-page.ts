/** The HTML pages that the person sees in their own browser while pairing a cloud app. */
import { createHash } from 'node:crypto';
import type { Response } from 'express';

const STYLE = `
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
body { margin: 0; min-height: 100vh; display: grid; place-items: center;
  background: light-dark(#f5f5f3, #19191b); color: light-dark(#1d1d1f, #f2f2f2); }
main { box-sizing: border-box; width: min(28rem, 100vw - 2rem); padding: 2.5rem 2rem; text-align: center;
  background: light-dark(#fff, #242427); border: 1px solid light-dark(#e3e3e0, #38383c); border-radius: 1rem; }
h1 { margin: 0.5rem 0 0.75rem; font-size: 1.375rem; line-height: 1.3; font-weight: 600; overflow-wrap: anywhere; }
p { margin: 0; color: light-dark(#55555a, #b4b4ba); }
.brand { font-size: 0.8125rem; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.code { margin: 1.5rem 0; padding: 1rem; border-radius: 0.625rem; background: light-dark(#f5f5f3, #19191b);
  color: inherit; font: 600 2rem/1.2 ui-monospace, monospace; letter-spacing: 0.12em; }
.aside { font-size: 0.875rem; }
`;

/** Reloads the page once the person has answered. The server then redirects back to the app. */
const SCRIPT = `
for (;;) {
  const answered = await fetch(location.pathname + '/answered').then((reply) => reply.json()).catch(() => null);
  if (answered === true) break;
  if (answered !== false) await new Promise((resolve) => setTimeout(resolve, 2000));
}
location.reload();
`;

const cspHash = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

const HEADERS = {
  'Content-Security-Policy':
    `default-src 'none'; style-src ${cspHash(STYLE)}; script-src ${cspHash(SCRIPT)}; connect-src 'self'; ` +
    `base-uri 'none'; form-action 'none'; frame-ancestors 'none'`,
  'Referrer-Policy': 'no-referrer',
};

const NOTICES = {
  closed: ['Pairing is closed', 'Open Perch, start pairing under Apps, then reload this page.'],
  crowded: ['Too many apps are asking', 'Refuse the requests that wait in Perch, then reload this page.'],
  over: ['This request is over', 'If the app is not connected yet, start pairing in Perch and connect again.'],
  unknown: [
    'Perch does not know this app',
    'Remove the connector from the app, start pairing in Perch, and add it again.',
  ],
} as const;

export function sendCode(response: Response, app: string, code: string): void {
  send(
    response,
    'Confirm in Perch',
    `<h1>“<bdi>${escapeHtml(app)}</bdi>” asks to use your browser</h1>
<p>Open Perch on your computer, check that it shows this code, and choose there what the app may do.</p>
<p class="code" translate="no">${code}</p>
<p class="aside">This page moves on once you have answered. If you did not start this, refuse it in Perch.</p>
<script type="module">${SCRIPT}</script>
<noscript><meta http-equiv="refresh" content="5"></noscript>`,
  );
}

export function sendNotice(response: Response, status: number, notice: keyof typeof NOTICES): void {
  const [title, advice] = NOTICES[notice];
  send(response.status(status), title, `<h1>${title}</h1>\n<p>${advice}</p>`);
}

function send(response: Response, title: string, content: string): void {
  response.set(HEADERS).type('html').send(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STYLE}</style>
<main>
<p class="brand">Perch</p>
${content}
</main>
</html>`);
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
