/** Reads a list that the person chose, dropped or pasted, for the preview and for the run that follows. */
import { LIMITS } from '#app/contract/limits.ts';
import type { ListInput, ListPreview, ReadyList } from '#app/contract/lists.ts';
import type { RecipeInfo } from '#app/contract/recipes.ts';
import { parameterKey } from '#app/contract/session-key.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { clip, count } from '#app/base/text.ts';
import { datedPath } from './dated-path.ts';
import {
  readListFile,
  guessedItems,
  itemsIn,
  readSheet,
  TableFailure,
  type ItemTable,
  type Sheet,
} from './item-table.ts';
import { repeatsIn } from '../running/item-keys.ts';
import { itemsInWords } from '../running/run-wording.ts';

const SHOWN_ROWS = 200;
const SHOWN_GUESSES = 20;
const MAX_CELL_CHARS = 300;

type Layout = ListPreview['layout'];

async function bytesIn(source: ListInput['source'], { parameters }: RecipeInfo): Promise<Buffer> {
  if ('bytes' in source) return Buffer.from(source.bytes);
  if ('path' in source) return readListFile(datedPath(source.path, new Date()));
  const [firstLine = ''] = source.text.trimStart().split(/[\r\n]/, 1);
  const keys = firstLine.split(/[,;]/).map(parameterKey);
  // Spreadsheets copy with tabs, so commas are delimiters only if they separate parameter names in the first line.
  const isCsv = keys.length > 1 && parameters.some(({ name }) => keys.includes(parameterKey(name)));
  return Buffer.from(`${isCsv ? '' : 'sep=\t\n'}${source.text}`);
}

/** Reads the list, and guesses what `layout` leaves unset: whether it has headers, and which column is which. */
async function sheetOf({ source, layout }: ListInput, recipe: RecipeInfo): Promise<{ sheet: Sheet; layout: Layout }> {
  const { parameters } = recipe;
  const bytes = await bytesIn(source, recipe);
  const read = (has_headers: boolean): Promise<Sheet> =>
    readSheet('name' in source ? source.name : 'The list', bytes, parameters, { ...layout, has_headers });
  let sheet = await read(layout.has_headers ?? true);
  const named = parameters.flatMap(({ name }) =>
    sheet.headers.filter((header) => parameterKey(header) === parameterKey(name)).map((header) => [name, header]),
  );
  if (layout.has_headers === undefined && named.length === 0 && !startsWithHeaders(sheet, 'text' in source))
    sheet = await read(false);

  // If no header names a parameter, only a single-column list is matched automatically.
  const [header, ...others] = sheet.headers;
  const only = ('into' in source && source.into) || (parameters.length === 1 && parameters[0]?.name);
  const guessed = named.length === 0 && only && others.length === 0 ? [[only, header ?? '']] : named;
  const columns = layout.columns ?? (Object.fromEntries(guessed) as Layout['columns']);
  return { sheet, layout: { columns, has_headers: sheet.hasHeaders } };
}

/** Headers rarely contain digits or an @, and pasted rows rarely include headers. */
function startsWithHeaders({ headers, rows }: Sheet, isPasted: boolean): boolean {
  const isData = (cells: string[] = []): boolean => /[\d@]/.test(cells.join(''));
  return !isData(headers) && (!isPasted || isData(rows[0]?.cells));
}

function requireValidLength(table: ItemTable, label: string): ItemTable {
  const { length } = table.items;
  if (length === 0) throw new Failure('invalid_arguments', `${label} has no rows under its headers.`);
  if (length > LIMITS.listItems)
    throw new Failure('limit_exceeded', `A list has at most ${LIMITS.listItems} rows, and this has ${length}.`);
  return table;
}

export async function tableOf(input: ReadyList, recipe: RecipeInfo): Promise<ItemTable> {
  const { sheet, layout } = await sheetOf(input, recipe);
  return requireValidLength(
    itemsIn(sheet, recipe.parameters, Object.keys(input.arguments), layout.columns),
    sheet.label,
  );
}

export async function previewOf(input: ListInput, recipe: RecipeInfo): Promise<ListPreview> {
  const { sheet, layout } = await sheetOf(input, recipe);
  const { headers } = sheet;
  const secret = recipe.parameters.flatMap(({ name, secret: isSecret }) =>
    isSecret ? (layout.columns[name] ?? []) : [],
  );
  const rowOf = (index: number): ListPreview['rows'][number] => ({
    item: index + 1,
    cells: headers.map((header, at) =>
      secret.includes(header) ? '••••' : clip(sheet.rows[index]?.cells[at] ?? '', MAX_CELL_CHARS),
    ),
  });
  const unlisted = recipe.parameters.map(({ name }) => name).filter((name) => !Object.hasOwn(layout.columns, name));
  const first = [...sheet.rows.keys()].slice(0, SHOWN_ROWS);
  const preview = { headers, layout, count: sheet.rows.length, rows: first.map(rowOf), notes: [] };
  try {
    const table = requireValidLength(itemsIn(sheet, recipe.parameters, unlisted, layout.columns), sheet.label);
    const guessed = guessedItems(sheet, table).slice(0, SHOWN_GUESSES);
    const shown = new Set([...first, ...guessed.map((item) => table.items.indexOf(item))]);
    return {
      ...preview,
      rows: [...shown].map(rowOf),
      ...(guessed.length > 0 && { guessedEncoding: sheet.guessedEncoding }),
      notes: notesOn(table),
    };
  } catch (error) {
    return { ...preview, problem: error instanceof TableFailure ? error.problem : messageOf(error) };
  }
}

function notesOn({ items }: ItemTable): string[] {
  const repeats = repeatsIn(items.map(({ values }) => values));
  const known = items.filter((item) => item.known).length;
  return [
    ...(repeats.length > 0
      ? [`${itemsInWords(repeats, 'row')} the same as an earlier row. Each row is run, repeated or not.`]
      : []),
    ...(known > 0
      ? [`This is a report, so the ${count(known, 'row')} that it has as done or in doubt will not be run.`]
      : []),
  ];
}
