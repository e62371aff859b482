/** A list's rows as they will be run, and the choice of a column for each parameter. */
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ListPreview, ReadyList } from '#app/contract/lists.ts';
import type { RecipeView } from '#app/contract/recipes.ts';
import { errorMessage, send } from '../store.ts';
import { countOf } from '../format.ts';
import { refOf, Checkbox, type Draft } from './pages.tsx';

const ENCODINGS = {
  'windows-1252': 'Western European (Windows)',
  macintosh: 'Western European (Mac)',
  'windows-1250': 'Central European',
  'windows-1251': 'Cyrillic',
  'windows-1253': 'Greek',
  'windows-1254': 'Turkish',
  'windows-1255': 'Hebrew',
  'windows-1256': 'Arabic',
  'windows-1257': 'Baltic',
  shift_jis: 'Japanese',
  gb18030: 'Chinese, simplified',
  big5: 'Chinese, traditional',
  'euc-kr': 'Korean',
  'utf-8': 'Unicode (UTF-8)',
};

interface Previewed {
  preview?: ListPreview;
  /** Why the list cannot be run as it is. */
  problem?: string;
  isReading?: boolean;
  /** The list to run. Set only once the preview is up to date and has no problem. */
  input?: ReadyList;
}

export function usePreview(recipe: RecipeView, { source, layout, shared }: Draft): Previewed {
  const [got, setGot] = useState<{ key: unknown[]; preview?: ListPreview; error?: string }>();
  const key = [source, layout, recipe.digest];
  useEffect(() => {
    let isCurrent = true;
    if (source)
      send('lists.preview', { ...refOf(recipe), source, layout }).then(
        (preview) => isCurrent && setGot({ key, preview }),
        (error: unknown) => isCurrent && setGot({ key, error: errorMessage(error) }),
      );
    return () => void (isCurrent = false);
  }, key);

  const { preview, error } = got ?? {};
  if (!source) return {};
  if (key.some((each, at) => each !== got?.key[at])) return { preview, isReading: true };
  if (!preview) return { problem: error };
  const unlisted = recipe.parameters.filter(({ name }) => preview.layout.columns[name] === undefined);
  const missing = unlisted.find(({ name, optional }) => !optional && !shared[name]?.trim());
  const problem = missing
    ? `Choose the column for ${missing.name}, or give it one value for every row.`
    : preview.problem;
  if (problem) return { preview, problem };
  const values = Object.fromEntries(unlisted.map(({ name }) => [name, shared[name] ?? '']));
  const seen = { ...preview.layout, encoding: layout.encoding ?? preview.guessedEncoding };
  return { preview, input: { ...refOf(recipe), source, layout: seen, arguments: values } };
}

export function SharedValue(props: {
  parameter: RecipeView['parameters'][number];
  label: string;
  draft: Draft;
  onChange: (draft: Draft) => void;
}): VNode {
  const { parameter, label, draft, onChange } = props;
  const field = {
    'aria-label': label,
    placeholder: parameter.optional ? 'Leave the field as it is' : undefined,
    value: draft.shared[parameter.name] ?? '',
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      onChange({ ...draft, shared: { ...draft.shared, [parameter.name]: currentTarget.value } }),
  };
  return parameter.secret ? <input type="password" {...field} /> : <input {...field} />;
}

interface Props {
  recipe: RecipeView;
  draft: Draft;
  preview: ListPreview;
  onChange: (draft: Draft) => void;
}

function Columns({ recipe, draft, preview, onChange }: Props): VNode {
  const { headers } = preview;
  // The preview may not have caught up with the latest choice.
  const layout = { ...preview.layout, ...draft.layout } as ListPreview['layout'];
  const choose = (name: string, at: string): void => {
    const { [name]: _, ...others } = layout.columns;
    const columns = at === '' ? others : { ...others, [name]: headers[Number(at)] ?? '' };
    onChange({ ...draft, layout: { ...layout, columns } });
  };
  return (
    <div class="fields">
      {recipe.parameters.map((parameter) => {
        const { name } = parameter;
        const header = layout.columns[name];
        return (
          <div class="field" key={name}>
            <var>{name}</var>
            <select
              aria-label={`Column for ${name}`}
              value={header === undefined ? '' : headers.indexOf(header)}
              onChange={({ currentTarget }) => choose(name, currentTarget.value)}
            >
              {headers.map((each, at) => (
                <option key={at} value={at}>
                  {each || `Column ${at + 1}`}
                </option>
              ))}
              <option value="">One value for every row</option>
            </select>
            {header === undefined && (
              <SharedValue {...{ parameter, draft, onChange }} label={`${name} for every row`} />
            )}
          </div>
        );
      })}
    </div>
  );
}

export function ListTable(props: Props): VNode {
  const { draft, preview, onChange } = props;
  const { headers, layout, rows, count, guessedEncoding, notes } = preview;
  const encoding = draft.layout.encoding ?? guessedEncoding;
  const isUsed = (header: string): boolean => Object.values(layout.columns).includes(header);
  return (
    <>
      <Columns {...props} />
      <Checkbox
        on={draft.layout.has_headers ?? layout.has_headers}
        onChange={(has_headers) => onChange({ ...draft, layout: { encoding: draft.layout.encoding, has_headers } })}
      >
        The first row holds the names of the columns
      </Checkbox>
      {encoding && (
        <label class="field caution">
          The file does not say how its letters are encoded. Check the accents below.
          <select
            value={encoding}
            onChange={({ currentTarget }) =>
              onChange({ ...draft, layout: { ...draft.layout, encoding: currentTarget.value } })
            }
          >
            {Object.entries({ [encoding]: encoding, ...ENCODINGS }).map(([name, words]) => (
              <option key={name} value={name}>
                {words}
              </option>
            ))}
          </select>
        </label>
      )}
      {notes.map((note) => (
        <p key={note} class="caution">
          {note}
        </p>
      ))}
      <div class="card rows preview selectable" tabIndex={0} role="group" aria-label="Rows">
        <table>
          <thead>
            <tr>
              <th>Row</th>
              {headers.map((header, at) => (
                <th key={at} class={isUsed(header) ? 'used' : undefined}>
                  <bdi>{header || `Column ${at + 1}`}</bdi>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ item, cells }) => (
              <tr key={item}>
                <td>{item}</td>
                {cells.map((cell, at) => (
                  <td key={at} class={isUsed(headers[at] ?? '') ? undefined : 'soft'}>
                    <bdi>{cell}</bdi>
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {count > rows.length && <small>{countOf(count - rows.length, 'more row')} not shown.</small>}
    </>
  );
}
