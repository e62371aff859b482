import type { RecipesApi } from '../../../app/contract/page-recipes.ts';
import { focusedElement, orElse } from '../dom/elements.ts';
import { isSecret } from '../dom/secrets.ts';
import { looking } from '../reading/model/model.ts';
import { lasting, shownBy } from './lasting.ts';
import { messages } from './messages.ts';

export const recipesApi: RecipesApi = {
  lasting: (id, purpose) => orElse(id, null, (element) => looking(() => lasting(element, purpose))),
  fitting: (selectors) => looking(() => selectors.map((selector) => shownBy(selector).length > 0)),
  messages() {
    const focused = focusedElement();
    return { messages: looking(messages), secretHasFocus: focused !== null && isSecret(focused) };
  },
};
