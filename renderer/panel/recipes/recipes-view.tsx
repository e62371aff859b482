import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RecipeView } from '../../../app/contract/recipes.ts';
import { Empty, Section, View } from '../parts/layout.tsx';
import { byName } from '../sessions/by-name.ts';
import { fail, send, state } from '../store.ts';
import { RecipeCard } from './recipe-card.tsx';

export function RecipesView(): VNode {
  const [recipes, setRecipes] = useState<RecipeView[]>();
  const load = (): void => void send('recipes.list', {}).then(setRecipes, fail);
  useEffect(() => {
    load();
    // The person may have edited a file in the meantime.
    addEventListener('focus', load);
    return () => removeEventListener('focus', load);
  }, [state.log.lastId, state.sessions.length]);

  const bySession = Map.groupBy(recipes ?? [], ({ session }) => session);
  return (
    <View title="Recipes">
      {recipes?.length === 0 && (
        <Empty icon="recipes" title="No recipes yet">
          Have an AI app do a job once, then ask it to save that as a recipe. It can then be run again in one step, here
          too.
        </Empty>
      )}
      {byName(state.sessions)
        .filter(({ name }) => bySession.has(name))
        .map(({ name }) => (
          <Section key={name} title={name}>
            {bySession.get(name)?.map((recipe) => (
              <RecipeCard key={recipe.path} recipe={recipe} onChange={load} />
            ))}
          </Section>
        ))}
    </View>
  );
}
