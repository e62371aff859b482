/** Saves a job on a small made-up site as a recipe, for a test to run. */
import { readFileSync, writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import type { world } from './world.ts';

export const go = (url: string): [string, object] => ['web_navigate', { url }];
export const click = (selector: string): [string, object] => ['web_click', { selector }];
export const type = (selector: string, words: string, submit = false): [string, object] => [
  'web_type',
  { selector, text: words, submit },
];
export const SAVED = '<p role=status>Saved</p>';

export function teaching(w: ReturnType<typeof world>) {
  let recipes = 0;

  /** A page made afresh for each request. `got` has the bodies that were posted to it. */
  function app(html: (query: URLSearchParams, body?: URLSearchParams) => string) {
    const got: string[] = [];
    const url = w.site.route(async (request, response) => {
      const body = request.method === 'POST' ? await text(request) : undefined;
      if (body !== undefined) got.push(body);
      const page = html(
        new URL(request.url!, w.site.url).searchParams,
        body === undefined ? undefined : new URLSearchParams(body),
      );
      response.setHeader('content-type', 'text/html; charset=utf-8').end(page);
    });
    return { url, got };
  }

  async function teach(steps: [string, object][], parameters = {}, more = {}) {
    const name = `r${++recipes}`;
    for (const [tool, input] of steps) await w.agent.ok(tool, input);
    const saved = await w.agent.call('recipe_save', { name, description: '', parameters, ...more });
    const path = async () => (await w.rig.command('recipes.get', { session: 'default', name })).path;
    return {
      saved,
      run: (...each: object[]) =>
        w.agent.call('recipe_run', { name, keep_going: true, ...(each.length > 0 && { each }) }),
      file: async () => readFileSync(await path(), 'utf8'),
      edit: async (change: (recipe) => unknown) => {
        const recipe = JSON.parse(readFileSync(await path(), 'utf8'));
        change(recipe);
        writeFileSync(await path(), JSON.stringify(recipe));
      },
    };
  }

  return { app, teach };
}
