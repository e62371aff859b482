import type { VNode } from 'preact';
import type { RecipeView, RunView } from '../../../app/contract/recipes.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { fail, run, say, send } from '../store.ts';
import { ago, outcomeInWords, SHOW } from '../wording.ts';
import { RunForm } from './run-form.tsx';

const SHOWN_RUNS = 5;

function Outcome({ run: { outcome, done, items } }: { run: RunView }): VNode {
  const tone = outcome === 'ok' ? 'tag good' : outcome === 'running' ? 'tag' : 'tag warning';
  return (
    <span class={tone}>
      {outcomeInWords(outcome)}
      {items > 1 && ` · ${done} of ${items}`}
    </span>
  );
}

/** A parameter stands between ‹ and ›. */
function Step({ words }: { words: string }): VNode {
  return <li>{words.split(/‹([^‹›]+)›/).map((part, index) => (index % 2 ? <var key={index}>{part}</var> : part))}</li>;
}

function RecentRuns({ runs }: { runs: RunView[] }): VNode {
  return (
    <div class="recipe-runs">
      <h3>Recent runs</h3>
      <ul>
        {runs.slice(0, SHOWN_RUNS).map((each) => (
          <li key={each.at}>
            <small class="grow line">
              <bdi>{each.by}</bdi> · {ago(each.at)}
            </small>
            <Outcome run={each} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function RecipeCard({ recipe, onChange }: { recipe: RecipeView; onChange: () => void }): VNode {
  const { session, name, grant, saved_by = 'a cloud app', problem, description, steps, runs } = recipe;
  const which = { session, name, grant };
  const share = (): Promise<void> =>
    send('recipes.share', which).then(() => {
      say('Every app that may use this session can now run it.');
      onChange();
    }, fail);
  return (
    <details class="card recipe">
      <summary class="row">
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
            <ol class="selectable">
              {steps.map((words, index) => (
                <Step key={index} words={words} />
              ))}
            </ol>
          </div>
          <div>
            <RunForm recipe={recipe} />
            {runs.length > 0 && <RecentRuns runs={runs} />}
          </div>
        </div>
      )}
      <div class="row">
        <small class="grow">{grant && 'Read its steps before you run or share it.'}</small>
        {grant && !problem && <button onClick={() => void share()}>Share with All Apps</button>}
        <button onClick={() => run('recipes.showFile', which)}>{SHOW}</button>
        <ConfirmButton
          label="Delete…"
          name={`Delete ${name}`}
          title={`Delete the recipe “${name}”?`}
          verb="Delete"
          onConfirm={() => send('recipes.delete', which).finally(onChange)}
        >
          Its file and its list of runs are erased. This cannot be undone.
        </ConfirmButton>
      </div>
    </details>
  );
}
