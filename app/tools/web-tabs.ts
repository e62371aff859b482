import * as z from 'zod';
import { located, navigation, oneOf, writes } from './fields.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_tabs',
  title: 'Tabs and history',
  verbPhrase: 'use tabs',
  description:
    'List, open, switch or close your tabs; go back, forward or reload. Tools use your current tab unless given tab.',
  access: 'read',
  target: 'page',
  effect: 'destroys',
  openWorld: true,
  input: { action: oneOf(['list', 'new', 'switch', 'close', 'back', 'forward', 'reload']).default('list') },
  output: {
    tab: z.string(),
    tabs: z.array(z.object({ tab: z.string(), ...located, current: z.boolean() })),
    navigation: z.looseObject(navigation).partial(),
    dialog: navigation.dialog,
    writes,
  },
  step: ({ action }) => (/^(back|forward|reload)$/.test(action) ? 'commits' : 'never'),
  logged: { action: true },
  async run({ action }, { callerSession, tab, onPage }) {
    if (action === 'back' || action === 'forward' || action === 'reload') {
      const arrived = await onPage((page) => page.navigateHistory(action));
      return { ok: arrived.ok, error: arrived.error, message: arrived.message, navigation: arrived };
    }
    if (action === 'new') await callerSession.newTab();
    if (action === 'switch') callerSession.switchTo(tab);
    if (action === 'close') await callerSession.closeTab(tab);
    const tabs = callerSession.tabs();
    return { tab: tabs.find((each) => each.current)?.tab, tabs };
  },
});
