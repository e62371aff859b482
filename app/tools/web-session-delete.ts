import * as z from 'zod';
import { defineTool } from './tool.ts';

const MAX_NAMES = 20;

export default defineTool({
  name: 'web_session_delete',
  title: 'Delete a session',
  verbPhrase: 'delete a session',
  description: 'Delete a session with its logins and data, for good. Without confirm:true, only says what would go.',
  access: 'act',
  target: 'session',
  effect: 'destroys',
  openWorld: false,
  localOnly: { error: 'not_permitted', message: 'Remote callers cannot delete sessions. The user can, in Perch.' },
  input: { confirm: z.boolean().optional() },
  output: {
    deleted: z.string(),
    closed: z.boolean(),
    data_removed: z.boolean(),
    name_forgotten: z.boolean(),
    would_delete: z.object({
      session: z.string(),
      logins: z.array(z.string()),
      open: z.boolean(),
      recipes: z.array(z.string()).optional(),
      downloads: z.array(z.string()).optional(),
    }),
  },
  step: 'never',
  logged: { confirm: true },
  async run({ confirm }, { browser, scope }) {
    const { name, logins, open } = browser.describe(scope);
    const { downloads, recipes } = await browser.userFiles(name);
    const sites = [...new Set(logins.map(({ site }) => site))];
    const unnamed = downloads.length - MAX_NAMES;
    if (confirm) {
      const files = [...downloads.slice(0, MAX_NAMES), ...(unnamed > 0 ? [`and ${unnamed} more`] : [])];
      const toDelete = { Logins: sites, Recipes: recipes, Downloads: files };
      const facts = Object.entries(toDelete).flatMap(([name, all]) =>
        all.length > 0 ? { name, value: all.join(', ') } : [],
      );
      await scope.person?.require('delete this session, with its logins and files', facts);
      return browser.delete(name);
    }
    return {
      would_delete: {
        session: name,
        logins: sites,
        open,
        ...(recipes.length > 0 && { recipes }),
        ...(downloads.length > 0 && { downloads: downloads.slice(0, MAX_NAMES) }),
      },
      notes: [
        'Nothing was deleted. With confirm:true, its tabs, cookies and site data go for good, and its downloads and recipes go to the Trash.',
        ...(unnamed > 0 ? [`It has ${unnamed} more downloads.`] : []),
      ],
    };
  },
});
