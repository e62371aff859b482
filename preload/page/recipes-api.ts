import type { RecipesApi } from '#app/contract/page-recipes.ts';
import { withElementOr } from './dom/elements.ts';
import { widgetsWithChips } from './input/typed.ts';
import { inReadPass } from './tree/page-tree.ts';
import { stableSelector, visibleMatches } from './select/stable-selector.ts';
import { pageFacts } from './structure/facts.ts';

export const recipesApi: RecipesApi = {
  stableSelector: (id, purpose) =>
    withElementOr(id, null, (element) => inReadPass(() => stableSelector(element, purpose, widgetsWithChips()))),
  matchesVisible: (selectors) => inReadPass(() => selectors.map((selector) => visibleMatches(selector).length > 0)),
  facts: (whole) => inReadPass(() => pageFacts(whole)),
};
