import * as z from 'zod';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_session_list',
  title: 'List sessions',
  verbPhrase: 'list the sessions',
  description: 'List sessions and the sites each is signed in to.',
  access: 'read',
  target: 'all-sessions',
  effect: 'reads',
  openWorld: false,
  input: {},
  output: {
    sessions: z.array(
      z.object({
        name: z.string(),
        open: z.boolean(),
        url: z.string().optional(),
        logins: z.array(
          z.object({ site: z.string(), origin: z.string().optional(), saved_at: z.string(), expired: z.boolean() }),
        ),
        last_used: z.string(),
      }),
    ),
  },
  step: 'never',
  logged: {},
  run: (_input, { browser, scope }) => ({
    sessions: browser
      .sessionsFor(scope)
      .map(({ name, open, url, logins, last_used }) => ({ name, open, url, logins, last_used })),
  }),
});
