/** A list that the person chose, dropped or pasted, read as they will see it before it is run. */
import { LIMITS } from '../contract/limits.ts';
import type { ListInput, ListPreview } from '../contract/lists.ts';
import type { RecipeView } from '../contract/recipes.ts';
import { parameterKey } from '../contract/session-key.ts';
import { Failure, messageOf } from '../core/failure.ts';
import { clip, count } from '../core/text.ts';
import { guessedItems, itemsIn, readSheet, type ItemTable, type Sheet } from './item-table.ts';
import { repeatsIn } from './run-history.ts';
import { itemsInWords } from './run-wording.ts';

const SHOWN_ROWS = 200;
const SHOWN_GUESSES = 20;
const MAX_CELL_CHARS = 300;

type Layout = ListPreview['layout'];

/** Reads the list, and decides what the person has left open: whether it has headers, and which column is which. */
async function sheetOf({ source, layout }: ListInput, recipe: RecipeView): Promise<{ sheet: Sheet; layout: Layout }> {
  const { parameters } = recipe;
  const isPasted = 'text' in source;
  const read = (bytes: Buffer, has_headers: boolean): Promise<Sheet> =>
    readSheet(isPasted ? 'The list' : source.name, bytes, parameters, { ...layout, has_headers });
  const byName = ({ headers }: Sheet): Layout['columns'] =>
    Object.fromEntries(
      parameters.flatMap(({ name }) =>
        headers.filter((header) => parameterKey(header) === parameterKey(name)).map((header) => [name, header]),
      ),
    );
  const hasNames = (each: Sheet): boolean => Object.keys(byName(each)).length > 0;

  let bytes = Buffer.from(isPasted ? new TextEncoder().encode(source.text) : source.bytes);
  const [firstLine = ''] = isPasted ? source.text.trimStart().split(/[\r\n]/, 1) : [];
  const namesParameter = firstLine
    .split(/[,;]/)
    .some((cell) => parameters.some(({ name }) => parameterKey(name) === parameterKey(cell)));
  // A spreadsheet copies with tabs, so a comma is part of a value unless it parts the parameters' names.
  if (isPasted && !namesParameter) bytes = Buffer.concat([Buffer.from('sep=\t\n'), bytes]);
  let sheet = await read(bytes, layout.has_headers ?? true);
  if (layout.has_headers === undefined && !hasNames(sheet) && !startsWithHeaders(sheet, isPasted))
    sheet = await read(bytes, false);

  const needed = parameters.filter(({ optional }) => !optional);
  const inOrder = (): Layout['columns'] =>
    needed.length === sheet.headers.length && !sheet.hasHeaders
      ? Object.fromEntries(needed.map(({ name }, at) => [name, sheet.headers[at] ?? '']))
      : {};
  const columns = layout.columns ?? (hasNames(sheet) ? byName(sheet) : inOrder());
  return { sheet, layout: { columns, has_headers: sheet.hasHeaders } };
}

/** Headers seldom hold a number or an address. Rows that are pasted seldom come with any. */
function startsWithHeaders({ headers, rows }: Sheet, isPasted: boolean): boolean {
  const isData = (cells: string[] = []): boolean => /[\d@]/.test(cells.join(''));
  return !isData(headers) && (!isPasted || isData(rows[0]?.cells));
}

function checked(table: ItemTable, label: string): ItemTable {
  const { length } = table.items;
  if (length === 0) throw new Failure('invalid_arguments', `${label} has no rows under its headers.`);
  if (length > LIMITS.listItems)
    throw new Failure('limit_exceeded', `A list has at most ${LIMITS.listItems} rows, and this has ${length}.`);
  return table;
}

export async function tableOf(input: ListInput, recipe: RecipeView): Promise<ItemTable> {
  const { sheet, layout } = await sheetOf(input, recipe);
  return checked(itemsIn(sheet, recipe.parameters, Object.keys(input.arguments), layout.columns), sheet.label);
}

export async function previewOf(input: ListInput, recipe: RecipeView): Promise<ListPreview> {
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
  const first = [...sheet.rows.keys()].slice(0, SHOWN_ROWS);
  const preview = { headers, layout, count: sheet.rows.length, rows: first.map(rowOf), notes: [] };
  try {
    const table = checked(itemsIn(sheet, recipe.parameters, Object.keys(input.arguments), layout.columns), sheet.label);
    const guessed = guessedItems(sheet, table).slice(0, SHOWN_GUESSES);
    const shown = new Set([...first, ...guessed.map((item) => table.items.indexOf(item))]);
    return {
      ...preview,
      rows: [...shown].map(rowOf),
      ...(guessed.length > 0 && { guessedEncoding: sheet.guessedEncoding }),
      notes: notesOn(table),
    };
  } catch (error) {
    return { ...preview, problem: messageOf(error).replace(' Nothing was run.', '') };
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
