import type { RecipesApi } from '../../app/contract/page-recipes.ts';
import { focusedElement, orElse } from './dom/elements.ts';
import { isSecret } from './tree/secrets.ts';
import { inReadPass } from './tree/page-tree.ts';
import { lasting, shownBy } from './select/stable-selector.ts';
import { messages } from './structure/messages.ts';

export const recipesApi: RecipesApi = {
  lasting: (id, purpose) => orElse(id, null, (element) => inReadPass(() => lasting(element, purpose))),
  fitting: (selectors) => inReadPass(() => selectors.map((selector) => shownBy(selector).length > 0)),
  messages() {
    const focused = focusedElement();
    return { messages: inReadPass(messages), secretHasFocus: focused !== null && isSecret(focused) };
  },
};
