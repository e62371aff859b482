import type { VNode } from 'preact';
import type { DoubtView, RecipeView } from '#app/contract/recipes.ts';
import { forPerson } from '#app/contract/run-status-text.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { showError, run, showSuccess, send } from '../store.ts';
import { reasonIn } from './run-form.tsx';

/** Lists the items that may or may not have taken effect, for the person to check on the site. */
export function Doubts({ recipe, onChange }: { recipe: RecipeView; onChange: () => void }): VNode {
  const { session, name, grant, doubts, parameters } = recipe;
  const runAgain = async ({ values }: DoubtView): Promise<void> => {
    const answer = await send('recipes.run', { session, name, grant, arguments: values, start_at: 1 });
    if (answer.ok) showSuccess('It is done.');
    else showError(new Error(reasonIn(answer)));
  };
  return (
    <>
      {doubts.map((doubt) => {
        const which = { session, name, grant, run: doubt.run, item: doubt.item };
        const label = Object.values(doubt.values).join(', ') || name;
        return (
          <div
            key={`${doubt.run} ${doubt.item}`}
            class="row recipe-doubt"
            role="group"
            aria-label={`In doubt: ${label}`}
          >
            <div class="grow selectable">
              <div class="row-title">
                <bdi class="line">{label}</bdi> <span class="tag warning">In doubt</span>
              </div>
              <small>{forPerson(doubt.says)}</small>
            </div>
            <button onClick={() => run('recipes.openItem', which)}>Open Page</button>
            <button onClick={() => void send('recipes.markDone', which).then(onChange, showError)}>Mark Done</button>
            <ConfirmButton
              label="Run Again…"
              disabled={parameters.some(({ secret }) => secret)}
              title="Run this item again?"
              verb="Run Again"
              // The dialog closes at once, since it would cover a question that the run raises.
              onConfirm={async () => void runAgain(doubt).catch(showError).finally(onChange)}
            >
              If the site has taken it already, it will be done twice. Look at its page first.
            </ConfirmButton>
          </div>
        );
      })}
    </>
  );
}
