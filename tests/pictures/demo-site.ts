import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { text } from 'node:stream/consumers';

interface Page {
  brand: string;
  title: string;
  colour: string;
  figures: [label: string, figure: string][];
  rows: string[][];
  form?: string;
}

const PAGES: Record<string, Page> = {
  'billing.example': {
    brand: 'Billing',
    title: 'Invoices',
    colour: '#4f46e5',
    figures: [
      ['Outstanding', '$12,480'],
      ['Paid this month', '$31,905'],
      ['Overdue', '2'],
    ],
    rows: [
      ['INV-1042', 'Hosting, March', '$1,280', 'Paid'],
      ['INV-1041', 'Design work', '$4,600', 'Open'],
      ['INV-1040', 'Support plan', '$890', 'Paid'],
      ['INV-1039', 'Licences', '$7,880', 'Open'],
    ],
    form: '<input aria-label=Invoice name=invoice placeholder=Invoice> <input aria-label=Message name=message placeholder=Message> <button>Send reminder</button>',
  },
  'tracker.example': {
    brand: 'Tracker',
    title: 'Spring release',
    colour: '#c2410c',
    figures: [
      ['To do', '14'],
      ['In review', '5'],
      ['Done', '38'],
    ],
    rows: [
      ['#218', 'Export to CSV', 'High', 'Review'],
      ['#214', 'Faster search', 'Medium', 'Open'],
      ['#209', 'Dark theme', 'Low', 'Done'],
      ['#201', 'New sign-up page', 'High', 'Done'],
    ],
  },
  'metrics.example': {
    brand: 'Metrics',
    title: 'This week',
    colour: '#0369a1',
    figures: [
      ['Visitors', '48,210'],
      ['Sign-ups', '1,094'],
      ['Growth', '+12%'],
    ],
    rows: [
      ['1', '/pricing', '12,930', 'Up'],
      ['2', '/docs', '9,118', 'Up'],
      ['3', '/blog', '6,402', 'Down'],
      ['4', '/about', '2,777', 'Up'],
    ],
  },
  'library.example': {
    brand: 'Library',
    title: 'Your loans',
    colour: '#15803d',
    figures: [
      ['On loan', '4'],
      ['Due this week', '1'],
      ['Reserved', '2'],
    ],
    rows: [
      ['Book', 'Birds of the Coast', '12 May', 'Renew'],
      ['Book', 'Baking Bread', '19 May', 'Renew'],
      ['Map', 'Hill Walks', '19 May', 'Renew'],
      ['Book', 'Night Skies', '26 May', 'Renew'],
    ],
  },
};

function markup({ brand, title, colour, figures, rows, form }: Page, message: string): string {
  return `<!doctype html><meta charset="utf-8"><title>${title} – ${brand}</title>
<style>
  body { margin: 0; font: 26px system-ui, sans-serif; font-family: Inter, system-ui; color: #1f2937; background: #f8fafc }
  header { padding: 24px 56px; background: ${colour}; color: #fff; font-weight: 700; font-size: 30px }
  main { padding: 0 56px } h1 { margin: 36px 0 24px; font-size: 46px }
  section { display: flex; gap: 24px; margin-bottom: 28px }
  section p, table { flex: 1; margin: 0; padding: 20px 26px; border: 2px solid #e2e8f0; border-radius: 16px; background: #fff }
  b { display: block; font-size: 46px; color: ${colour} } table { width: 100%; padding-block: 8px } td { padding: 14px 0 }
  button { border: 0; border-radius: 20px; padding: 6px 20px; font: inherit; background: ${colour}22; color: ${colour} }
  form { margin-bottom: 28px } input { padding: 6px 14px; font: inherit }
</style>
<header>${brand}</header><main><h1>${title}</h1>${message}
<section>${figures.map(([label, figure]) => `<p>${label}<b>${figure}</b></p>`).join('')}</section>
${form ? `<form method=post action=/reminders>${form}</form>` : ''}
<table>${rows.map((row) => `<tr><td>${row.slice(0, -1).join('<td>')}<td><button>${row.at(-1)}</button>`).join('')}</table></main>`;
}

const PAID = 'INV-1042';

function answerTo(invoice: string): string {
  return invoice === PAID
    ? `<p role=alert class=error>${invoice} has been paid already.</p>`
    : `<p role=status>A reminder for ${invoice} was sent.</p>`;
}

/** Made-up sites for the pictures, on one loopback port, told apart by the name that was asked for. */
export async function startDemoSite(): Promise<Server> {
  const server = createServer(async (request, response) => {
    const invoice = /INV-\d+/.exec(await text(request))?.[0];
    const page = PAGES[request.headers.host ?? ''];
    response.writeHead(page ? (invoice === PAID ? 422 : 200) : 404, {
      'content-type': 'text/html',
      'set-cookie': 'signed_in=1; HttpOnly',
    });
    response.end(page ? markup(page, invoice ? answerTo(invoice) : '') : 'No such page');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}
