import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RecipePage } from '#app/contract/recipe-pages.ts';
import type { RecipeView } from '#app/contract/recipes.ts';
import { isSameRecipe } from '#app/contract/session-key.ts';
import { Empty, Section, View } from '../parts/layout.tsx';
import { sortedByName } from '../sessions/by-name.ts';
import { showError, send, state } from '../store.ts';
import { ListPage } from './list-page.tsx';
import { RecipeCard } from './recipe-card.tsx';
import { RunPage } from './run-page.tsx';
import { SchedulePage } from './schedule-page.tsx';
import { Schedules } from './schedules.tsx';
import { RecordButton } from './record.tsx';

export function RecipesView({ at }: { at?: RecipePage }): VNode {
  const [recipes, setRecipes] = useState<RecipeView[]>();
  const load = (): void => void send('recipes.list', {}).then(setRecipes, showError);
  // Listing reads every run record, so during a run it reloads only when the set of runs changes.
  const reloadKey = state.running.map(({ id }) => id).join() || state.log.lastId;
  useEffect(() => {
    load();
    // The person may have edited a file in the meantime.
    addEventListener('focus', load);
    return () => removeEventListener('focus', load);
  }, [reloadKey, state.sessions.length, state.alerts[0]?.id, at]);

  const recipe = at && recipes?.find((each) => isSameRecipe(each, at));
  if (recipe && at.page === 'run') return <RunPage key={at.run} recipe={recipe} run={at.run} onChange={load} />;
  if (recipe && !recipe.problem && at.page === 'list') return <ListPage key={recipe.path} recipe={recipe} />;
  if (recipe && !recipe.problem) return <SchedulePage key={recipe.path} recipe={recipe} others={recipes ?? []} />;

  const bySession = Map.groupBy(recipes ?? [], ({ session }) => session);
  return (
    <View title="Recipes" actions={<RecordButton onSaved={load} />}>
      {recipes && <Schedules />}
      {recipes?.length === 0 && (
        <Empty icon="recipes" title="No recipes yet">
          Record a job by doing it once, or have an AI app do it and save it. You can then run it for a whole list, or
          on a schedule.
        </Empty>
      )}
      {sortedByName(state.sessions)
        .filter(({ name }) => bySession.has(name))
        .map(({ name }) => (
          <Section key={name} title={name}>
            {bySession.get(name)?.map((each) => (
              <RecipeCard key={each.path} recipe={each} onChange={load} />
            ))}
          </Section>
        ))}
    </View>
  );
}
