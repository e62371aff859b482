/** What a recipe's pages share: navigation, small controls, and the lists that the person is preparing. */
import type { ComponentChildren, VNode } from 'preact';
import type { ListInput, TableLayout } from '#app/contract/lists.ts';
import type { RecipePage } from '#app/contract/recipe-pages.ts';
import type { RecipeRef, RecipeView } from '#app/contract/recipes.ts';
import { LIMITS } from '#app/contract/limits.ts';
import { IconButton } from '#renderer/icon.tsx';
import { View } from '../parts/layout.tsx';
import { goTo, pathOf } from '../store.ts';
import { StepText } from '#renderer/step-text.tsx';

export interface Draft {
  source?: ListInput['source'];
  /** The file's path, which a schedule needs to read it again. */
  path?: string;
  layout: TableLayout;
  /** The values for parameters that have no column. */
  shared: Record<string, string>;
}

/**
 * By the recipe's path. Kept outside the components, so that a list survives a visit to another view or its dry run.
 */
export const drafts = new Map<string, Draft>();

/** The card to open when Recipes is next shown. */
export const cardToOpen: { path?: string } = {};

export function refOf({ session, name, grant }: RecipeRef): RecipeRef {
  return { session, name, grant };
}

export function openPage(recipe: RecipeRef, page: 'list' | 'schedule' | { run: string }): void {
  const at: RecipePage = { ...refOf(recipe), ...(typeof page === 'string' ? { page } : { page: 'run', ...page }) };
  goTo({ view: 'recipes', recipe: at });
}

function back({ path }: RecipeView): void {
  cardToOpen.path = path;
  goTo({ view: 'recipes' });
}

export async function draftOf(file: File): Promise<Draft> {
  // One byte past the limit is enough to have it refused.
  const bytes = await file.slice(0, LIMITS.listBytes + 1).bytes();
  return { source: { name: file.name, bytes }, path: pathOf(file) || undefined, layout: {}, shared: {} };
}

/** The props of an element that takes a dropped file. */
export function dropTarget(onFile: (file: File) => void): Record<'onDragOver' | 'onDrop', (event: DragEvent) => void> {
  return {
    onDragOver(event) {
      if (event.dataTransfer?.types.includes('Files')) event.preventDefault();
    },
    onDrop(event) {
      const file = event.dataTransfer?.files[0];
      if (!file) return;
      event.preventDefault();
      onFile(file);
    },
  };
}

export function FileButton({ onFile }: { onFile: (file: File) => void }): VNode {
  return (
    <>
      <button type="button" onClick={({ currentTarget }) => (currentTarget.nextSibling as HTMLElement).click()}>
        Choose File…
      </button>
      <input
        type="file"
        hidden
        accept=".csv,.tsv,.txt,.xlsx,.xls"
        onChange={({ currentTarget: input }) => {
          if (input.files?.[0]) onFile(input.files[0]);
          // So that the same file can be chosen again once it has been mended.
          input.value = '';
        }}
      />
    </>
  );
}

export function Page(props: {
  recipe: RecipeView;
  title: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  const { recipe, ...view } = props;
  const before = <IconButton icon="back" label="Back to Recipes" ref={takeFocus} onClick={() => back(recipe)} />;
  return <View before={before} {...view} />;
}

/** Takes focus if the focused button was just removed. Otherwise Tab would start again from the sidebar. */
export function takeFocus(element: HTMLElement | null): void {
  if (document.activeElement === document.body) element?.focus();
}

export function Steps({ steps }: Pick<RecipeView, 'steps'>): VNode {
  return (
    <ol class="steps selectable">
      {steps.map((words, step) => (
        <li key={step}>
          <StepText text={words} />
        </li>
      ))}
    </ol>
  );
}

export function Checkbox(props: {
  on: boolean;
  disabled?: boolean;
  onChange: (on: boolean) => void;
  children: ComponentChildren;
}): VNode {
  return (
    <label class="tick">
      <input
        type="checkbox"
        checked={props.on}
        disabled={props.disabled}
        onChange={({ currentTarget }) => props.onChange(currentTarget.checked)}
      />
      <span>{props.children}</span>
    </label>
  );
}
