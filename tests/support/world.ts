import { after, before } from 'node:test';
import { Rig, type Agent } from './rig.ts';
import { Site } from './site.ts';

/** One app, site and client for a whole test file. They exist once its first test runs. */
export function world(options: Parameters<typeof Rig.start>[0] = {}) {
  const idleSessions: string[] = [];
  let sessions = 0;
  const all = {
    rig: undefined as unknown as Rig,
    site: undefined as unknown as Site,
    agent: undefined as unknown as Agent,
    /** Serves the page, and opens it. */
    open: (html: string, input: object = {}) => all.agent.ok('web_navigate', { url: all.site.page(html), ...input }),
    value: async (js: string, input: object = {}) => (await all.agent.ok('web_eval', { js, ...input })).value,
    /** For tests that run side by side. A new session costs as much as five pages, so one is lent again after a pass. */
    async inSpareSession<Result>(use: (session: string) => Promise<Result>) {
      const session = idleSessions.pop() ?? `spare${sessions++}`;
      const result = await use(session);
      // Nothing of the test's page may go on running, or be read by the next test.
      await all.open('Spare', { session });
      idleSessions.push(session);
      return result;
    },
  };
  before(async () => {
    // In this order, so that the site is closed and the file ends even if the app does not start.
    all.site = await Site.start();
    all.rig = await Rig.start(options);
    all.agent = await all.rig.connect();
  });
  after(async () => {
    all.site.close();
    await all.rig.stop();
  });
  return all;
}

/** The ref that follows these words in a reading. */
export function refOf(text: string, words: string) {
  const at = text.indexOf(words);
  const ref = at < 0 ? undefined : /@e\d+/.exec(text.slice(at))?.[0];
  if (!ref) throw new Error(`No ref follows ${words} in:\n${text}`);
  return ref;
}
