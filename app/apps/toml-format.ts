import { parse, stringify, TomlError } from 'smol-toml';
import { ENTRY_NAME, isTable, lineEndOf, type ConfigFormat, type Table } from './config-format.ts';

const EXACT = { integersAsBigInt: 'asNeeded' } as const;

export const tomlFormat: ConfigFormat = {
  parse(text) {
    try {
      return parse(text, EXACT);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      const fault = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
      throw new Error(`is broken at line ${error.line}, column ${error.column} (${fault})`);
    }
  },

  withEntry(text, key, entry) {
    const rest = this.withoutEntry(text, key);
    const gap = rest === '' ? '' : rest.endsWith('\n') ? '\n' : '\n\n';
    const table = `${gap}${stringify({ [key]: { [ENTRY_NAME]: entry } }).trim()}\n`;
    return rest + table.replaceAll('\n', lineEndOf(text));
  },

  withoutEntry(text, key) {
    const kept: string[] = [];
    let table: string[] = [];
    for (const { source, content } of statementsOf(text)) {
      const isHeader = source.trimStart().startsWith('[');
      const path = isHeader ? pathOf(content) : [...table, ...pathOf(content)];
      if (isHeader) table = path;
      const isPerchEntry = Object.keys(content).length > 0 && path[0] === key && path[1] === ENTRY_NAME;
      if (!isPerchEntry) kept.push(source);
      else if (isHeader && kept.at(-1)?.trim() === '') kept.pop();
    }
    return kept.join('');
  },
};

/**
 * Splits the text into headers, assignments, comments and blank lines. A multi-line value ends where it first parses.
 */
function* statementsOf(text: string): Generator<{ source: string; content: Table }> {
  let source = '';
  for (const line of text.split(/(?<=\n)/)) {
    source += line;
    try {
      yield { source, content: parse(source, EXACT) };
      source = '';
    } catch {
      continue;
    }
  }
}

/** The key path that holds all of a statement's content: `a.b = 1` gives `['a', 'b']`. */
function pathOf(content: unknown): string[] {
  const [only, ...others] = isTable(content) ? Object.entries(content) : [];
  return only && others.length === 0 ? [only[0], ...pathOf(only[1])] : [];
}
