import type { VNode } from 'preact';
import type { RecipeView, RunView } from '../../../app/contract/recipes.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { fail, run, say, send } from '../store.ts';
import { ago, outcomeInWords, SHOW } from '../wording.ts';
import { Doubts } from './doubts.tsx';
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

function RecentRuns({ runs, onClose }: { runs: RunView[]; onClose: (run: string) => Promise<unknown> }): VNode {
  return (
    <div class="recipe-runs">
      <h3>Recent runs</h3>
      <ul>
        {runs
          .filter(({ isOpen }, index) => index < SHOWN_RUNS || isOpen)
          .map((each) => (
            <li key={each.id}>
              <small class="grow line">
                <bdi>{each.by}</bdi> · {ago(each.at)}
              </small>
              <Outcome run={each} />
              {each.isOpen && (
                <ConfirmButton
                  label="Close…"
                  name={`Close the list of ${ago(each.at)}`}
                  title="Close this list?"
                  verb="Close List"
                  onConfirm={() => onClose(each.id)}
                >
                  While a list is unfinished, Perch does not send its items again. Once it is closed, a new run sends
                  them all.
                </ConfirmButton>
              )}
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
            {runs.length > 0 && (
              <RecentRuns
                runs={runs}
                onClose={(id) => send('recipes.closeList', { ...which, run: id }).finally(onChange)}
              />
            )}
          </div>
        </div>
      )}
      <Doubts recipe={recipe} onChange={onChange} />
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
