/** Predicts, from a control's label, form and link, whether activating it will change something. */
import type { PredictedEffect } from '#app/contract/page-acting.ts';
import { normalizeText } from '#app/input/typed-value.ts';

const VERBS = [
  'send pay buy purchase order delete remove destroy erase publish post transfer save confirm approve merge archive',
  'unsubscribe book donate withdraw invite revoke deactivate terminate trash',
  'senden absenden loschen entfernen bezahlen kaufen bestellen speichern',
  'envoyer supprimer payer acheter enregistrer enviar eliminar borrar pagar comprar guardar excluir',
]
  .join('|')
  .replaceAll(' ', '|');
const PHRASES =
  'place (your |my )?order|complete (order|purchase|payment)|cancel (\\w+ )?(order|subscription|booking|plan)|(move to|empty) (trash|bin)';
const COMMITS = new RegExp(
  `^\\W*((yes|permanently|jetzt)\\W+)?(${VERBS}|${PHRASES})\\b(?! (by|history|details|status|.*filters?)\\b)`,
);
const MAX_LINK_WORDS = 4;

export function namesAChange(name: string): boolean {
  return COMMITS.test(normalizeText(name));
}

export function mayChangeSomething({ name, form, link, opensMore }: PredictedEffect): boolean {
  if (form?.posts) return true;
  const words = normalizeText(name);
  if (opensMore || !(COMMITS.test(words) || (!form && /^submit\b/.test(words)))) return false;
  if (link === undefined) return true;
  // Most such links only lead to a confirmation page. One that acts directly has an id, a token or a verb in its URL.
  const { pathname, search } = new URL(link);
  const names = new RegExp(`/(${VERBS})/?\\d`, 'i');
  return (
    words.split(' ').length <= MAX_LINK_WORDS &&
    (names.test(pathname) || new RegExp(`[?&](\\w*(token|nonce|csrf)\\w*|id)=|[?&=](${VERBS})\\b`, 'i').test(search))
  );
}
