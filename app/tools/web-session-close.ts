import * as z from 'zod';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_session_close',
  title: 'Close your tabs',
  verbPhrase: 'close its tabs',
  description: 'Close your tabs in a session. Its logins stay.',
  access: 'read',
  target: 'session',
  effect: 'destroys',
  openWorld: false,
  input: {},
  output: { closed_tabs: z.number() },
  step: 'never',
  logged: {},
  run: async (_input, { callerSession }) => ({ closed_tabs: await callerSession.close() }),
});
