import type { Alert } from './lists.ts';
import type { RecipeRef } from './session-key.ts';

/** A page of the panel for one recipe: its list, its schedule or one of its runs. */
export type RecipePage = RecipeRef & ({ page: 'list' | 'schedule' } | { page: 'run'; run: string });

/** The page of the panel that an alert opens. */
export function routeOf({ session, name, grant, run, scheduled }: Alert): { view: 'recipes'; recipe?: RecipePage } {
  const ref = { session, name, grant };
  if (run) return { view: 'recipes', recipe: { ...ref, page: 'run', run } };
  return { view: 'recipes', ...(scheduled && { recipe: { ...ref, page: 'schedule' } }) };
}
