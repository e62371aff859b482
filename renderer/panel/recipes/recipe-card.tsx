import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RecipeView, RunView } from '#app/contract/recipes.ts';
import { tallyInWords } from '#app/contract/run-status-text.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { showError, run, showSuccess, send, state } from '../store.ts';
import { ago, outcomeInWords, SHOW_FILE_LABEL } from '../format.ts';
import { Doubts } from './doubts.tsx';
import { draftOf, drafts, dropTarget, openPage, refOf, cardToOpen, Steps, takeFocus } from './pages.tsx';
import { RunForm } from './run-form.tsx';

const SHOWN_RUNS = 5;

function Outcome({ run: { id, outcome, done, items, tally, dry } }: { run: RunView }): VNode {
  const live = state.running.find((each) => each.id === id);
  if (live) return <span class="tag">{`Running row ${Math.min(live.item, items)} of ${items}`}</span>;
  if (dry) return <span class="tag">Dry run</span>;
  const isDone = done === items && outcome !== 'running';
  const words = tally && items !== 1 ? tallyInWords(tally) : isDone ? 'Done' : outcomeInWords(outcome);
  return (
    <span class={isDone ? 'tag line good' : 'tag line warning'} title={words}>
      {words}
      {!tally && items > 1 && ` · ${done} of ${items}`}
    </span>
  );
}

function Runs({ recipe, onChange }: { recipe: RecipeView; onChange: () => void }): VNode {
  const [showsAll, setShowsAll] = useState(false);
  const all = [...recipe.runs, ...recipe.dryRuns].sort((one, other) => other.at.localeCompare(one.at));
  const shown = all.filter(({ isOpen }, index) => showsAll || index < SHOWN_RUNS || isOpen);
  return (
    <div class="recipe-runs">
      <h3>Runs</h3>
      <ul>
        {shown.map((each) => (
          <li key={each.id}>
            <small class="grow line">
              <bdi>{each.by}</bdi> · {ago(each.at)}
              {each.due && ' · late'}
            </small>
            <Outcome run={each} />
            {each.isOpen && (
              <ConfirmButton
                label="Close…"
                name={`Close the list of ${ago(each.at)}`}
                title="Close this list?"
                verb="Close List"
                onConfirm={() => send('recipes.closeList', { ...refOf(recipe), run: each.id }).finally(onChange)}
              >
                While a list is unfinished, Perch does not send its items again. Once it is closed, a new run sends them
                all.
              </ConfirmButton>
            )}
            {each.tally && (
              <button aria-label={`Open the run of ${ago(each.at)}`} onClick={() => openPage(recipe, { run: each.id })}>
                Open
              </button>
            )}
          </li>
        ))}
      </ul>
      {shown.length < all.length && (
        <button class="quiet" onClick={() => setShowsAll(true)}>
          Show All {all.length}
        </button>
      )}
    </div>
  );
}

export function RecipeCard({ recipe, onChange }: { recipe: RecipeView; onChange: () => void }): VNode {
  const { name, path, grant, saved_by = 'a cloud app', problem, description, parameters, steps, runs } = recipe;
  const [startsOpen] = useState(cardToOpen.path === path);
  if (startsOpen) cardToOpen.path = undefined;
  const which = refOf(recipe);
  const share = (): Promise<void> =>
    send('recipes.share', which).then(() => {
      showSuccess('Every app that may use this session can now run it.');
      onChange();
    }, showError);
  const takeFile = (file: File): void =>
    void draftOf(file).then((draft) => {
      drafts.set(path, draft);
      openPage(recipe, 'list');
    }, showError);
  return (
    <details
      class="card recipe"
      {...(startsOpen && { open: true })}
      {...(parameters.length > 0 && dropTarget(takeFile))}
    >
      <summary class="row" ref={startsOpen ? takeFocus : undefined}>
        <div class="grow">
          <div class="row-title">
            <bdi class="line">{name}</bdi>
            {grant && (
              <span class="tag line">
                Only for <bdi>{saved_by}</bdi>
              </span>
            )}
          </div>
          <small class="line">{description}</small>
        </div>
        {problem ? <span class="tag warning">Cannot be read</span> : runs[0] && <Outcome run={runs[0]} />}
      </summary>
      {problem ? (
        <p class="row problem selectable">{problem}</p>
      ) : (
        <div class="recipe-body">
          <div>
            <h3>Steps</h3>
            <Steps steps={steps} />
          </div>
          <RunForm recipe={recipe} />
        </div>
      )}
      {runs.length + recipe.dryRuns.length > 0 && <Runs recipe={recipe} onChange={onChange} />}
      <Doubts recipe={recipe} onChange={onChange} />
      <div class="row">
        {parameters.length > 0 && <button onClick={() => openPage(recipe, 'list')}>Run a List…</button>}
        {!grant && !problem && <button onClick={() => openPage(recipe, 'schedule')}>Schedule…</button>}
        <small class="grow">
          {grant && 'Read its steps before you run or share it. Only a shared recipe can be scheduled.'}
        </small>
        {grant && !problem && <button onClick={() => void share()}>Share with All Apps</button>}
        <button onClick={() => run('recipes.showFile', which)}>{SHOW_FILE_LABEL}</button>
        <ConfirmButton
          label="Delete…"
          name={`Delete ${name}`}
          title={`Delete the recipe “${name}”?`}
          verb="Delete"
          onConfirm={() => send('recipes.delete', which).finally(onChange)}
        >
          Its file, its runs and any schedule are erased. This cannot be undone.
        </ConfirmButton>
      </div>
    </details>
  );
}
