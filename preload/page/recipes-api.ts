import type { RecipesApi } from '#app/contract/page-recipes.ts';
import { withElementOr } from './dom/elements.ts';
import { widgetsWithChips } from './input/typed.ts';
import { inReadPass } from './tree/page-tree.ts';
import { lasting, visibleMatches } from './select/stable-selector.ts';
import { pageFacts } from './structure/facts.ts';

export const recipesApi: RecipesApi = {
  lasting: (id, purpose) =>
    withElementOr(id, null, (element) => inReadPass(() => lasting(element, purpose, widgetsWithChips()))),
  matchesVisible: (selectors) => inReadPass(() => selectors.map((selector) => visibleMatches(selector).length > 0)),
  facts: (whole) => inReadPass(() => pageFacts(whole)),
};
