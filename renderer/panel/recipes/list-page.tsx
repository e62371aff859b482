import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RecipeView } from '#app/contract/recipes.ts';
import { Icon } from '#renderer/icon.tsx';
import { showError, send } from '../store.ts';
import { countOf } from '../format.ts';
import { ListTable, usePreview } from './list-table.tsx';
import { draftOf, drafts, dropTarget, FileButton, openPage, Page, Checkbox, type Draft } from './pages.tsx';

const EMPTY: Draft = { layout: {}, shared: {} };

export function ListPage({ recipe }: { recipe: RecipeView }): VNode {
  const [draft, setDraft] = useState(drafts.get(recipe.path) ?? EMPTY);
  const [keepsGoing, setKeepsGoing] = useState(true);
  const [busy, setBusy] = useState(false);
  const { preview, problem, input } = usePreview(recipe, draft);
  const { source, shared } = draft;
  const change = (changed: Draft): void => {
    drafts.set(recipe.path, changed);
    setDraft(changed);
  };
  const takeFile = (file: File): void => void draftOf(file).then((read) => change({ ...read, shared }), showError);

  async function start(dry_run: boolean): Promise<void> {
    if (!input || busy) return;
    setBusy(true);
    try {
      const run = await send('lists.run', { ...input, dry_run, keep_going: keepsGoing });
      // Clear a list that has been run, or one click would send it again.
      if (!dry_run) drafts.set(recipe.path, { ...draft, source: undefined });
      openPage(recipe, { run });
    } catch (error) {
      showError(error);
      setBusy(false);
    }
  }

  return (
    <Page recipe={recipe} title={`Run a list: ${recipe.name}`}>
      <div class="page" {...dropTarget(takeFile)}>
        <div class="drop">
          <div class="field">
            <FileButton onFile={takeFile} />
            <span class="grow soft">
              {source && 'name' in source ? (
                <bdi class="strong">{source.name}</bdi>
              ) : (
                'or drop a CSV or Excel file here'
              )}
            </span>
          </div>
          <textarea
            aria-label="Pasted rows"
            placeholder="Or paste rows from a spreadsheet"
            wrap="off"
            value={source && 'text' in source ? source.text : ''}
            onInput={({ currentTarget: { value: text } }) =>
              change({ source: text.trim() ? { text } : undefined, layout: {}, shared })
            }
          />
        </div>
        {preview && <ListTable recipe={recipe} draft={draft} preview={preview} onChange={change} />}
        <div class="page-foot">
          <p class="problem selectable" role="alert">
            {problem}
          </p>
          <div class="field">
            <Checkbox on={keepsGoing} onChange={setKeepsGoing}>
              Go on after a row that is not done
            </Checkbox>
            <button
              disabled={!input}
              title="Goes through each row, and stops before anything is sent"
              onClick={() => void start(true)}
            >
              Dry Run
            </button>
            <button class="primary" disabled={!input} aria-busy={busy} onClick={() => void start(false)}>
              <Icon name="resume" /> Run{preview && ` ${countOf(preview.count, 'Row')}`}
            </button>
          </div>
        </div>
      </div>
    </Page>
  );
}
