import * as z from 'zod';
import { defineTool } from './tool.ts';

export default defineTool({
  name: 'web_session_delete',
  title: 'Delete a session',
  deed: 'delete a session',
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
    }),
  },
  step: 'never',
  logged: { confirm: true },
  async run({ confirm }, { browser, scope, recipes }) {
    const { name, logins, open } = browser.describe(scope);
    const names = recipes.namesIn(name);
    if (confirm) {
      const goes = { Logins: [...new Set(logins.map(({ site }) => site))], Recipes: names };
      const facts = Object.entries(goes).flatMap(([name, all]) =>
        all.length > 0 ? { name, value: all.join(', ') } : [],
      );
      await scope.person?.require('delete this session, with its logins and files', facts);
      return browser.delete(name);
    }
    return {
      would_delete: {
        session: name,
        logins: [...new Set(logins.map(({ site }) => site))],
        open,
        ...(names.length > 0 && { recipes: names }),
      },
      notes: ['Nothing was deleted. With confirm:true, its tabs, cookies, site data, downloads and recipes all go.'],
    };
  },
});
