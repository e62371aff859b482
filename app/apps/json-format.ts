import { parse, parseTree, printParseErrorCode, visit, type Node, type ParseError } from 'jsonc-parser';
import { ENTRY_NAME, lineEndOf, type ConfigFormat } from './config-format.ts';

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/**
 * JSON with comments. jsonc-parser's `modify` is not used: it reformats nearby lines, and drops comments beside a
 * removal.
 */
export const jsonFormat: ConfigFormat = {
  parse(text) {
    const errors: ParseError[] = [];
    const content: unknown = parse(text, errors, LENIENT);
    if (!errors[0]) return content === undefined ? {} : content;
    const lines = text.slice(0, errors[0].offset).split(/\r\n|\r|\n/);
    const fault = printParseErrorCode(errors[0].error).replace(/\B(?=[A-Z])/g, ' ');
    const column = (lines.at(-1)?.length ?? 0) + 1;
    throw new Error(`is broken at line ${lines.length}, column ${column} (${fault.toLowerCase()})`);
  },

  withEntry(text, key, entry) {
    const root = parseTree(text, [], LENIENT);
    if (!root) {
      const lineEnd = lineEndOf(text);
      return this.withEntry(`${text}${/[^\r\n]$/.test(text) ? lineEnd : ''}{}${lineEnd}`, key, entry);
    }
    const servers = propertyOf(root, key)?.children?.[1];
    return servers?.type === 'object'
      ? setProperty(text, servers, ENTRY_NAME, entry)
      : setProperty(text, root, key, { [ENTRY_NAME]: entry });
  },

  withoutEntry(text, key) {
    const servers = propertyOf(parseTree(text, [], LENIENT), key)?.children?.[1];
    const property = propertyOf(servers, ENTRY_NAME);
    // Repeat, because the key may be duplicated.
    return property ? this.withoutEntry(removeProperty(text, property), key) : text;
  },
};

/** If a key is duplicated, the last one wins. */
function propertyOf(object: Node | undefined, name: string): Node | undefined {
  return object?.children?.findLast((property) => property.children?.[0]?.value === name);
}

function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

function indentAt(text: string, offset: number): string {
  const lineStart = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return /^[ \t]*/.exec(text.slice(lineStart, offset))?.[0] ?? '';
}

/** A new property goes first, where it cannot come between a neighbour and its comment. */
function setProperty(text: string, object: Node, name: string, value: unknown): string {
  const lineEnd = lineEndOf(text);
  const indentUnit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formatted = (indent: string): string =>
    JSON.stringify(value, null, indentUnit).replaceAll('\n', lineEnd + indent);

  const old = propertyOf(object, name)?.children?.[1];
  if (old) return splice(text, old.offset, old.offset + old.length, formatted(indentAt(text, old.offset)));

  const inside = object.offset + 1;
  const first = object.children?.[0];
  const restOfLine = /^[ \t]*(?:\/\/[^\r\n]*)?(?=[\r\n])/.exec(text.slice(inside))?.[0];
  if (first && restOfLine === undefined) return splice(text, inside, inside, `"${name}":${JSON.stringify(value)},`);

  const outer = indentAt(text, object.offset);
  const indent = first ? indentAt(text, first.offset) : outer + indentUnit;
  const ending = first ? ',' : restOfLine === undefined ? lineEnd + outer : '';
  const at = inside + (restOfLine?.length ?? 0);
  return splice(text, at, at, `${lineEnd}${indent}"${name}": ${formatted(indent)}${ending}`);
}

function removeProperty(text: string, property: Node): string {
  const commas: number[] = [];
  const onSeparator = (separator: string, offset: number): void => {
    if (separator === ',') commas.push(offset);
  };
  visit(text, { onSeparator }, LENIENT);
  const { offset: start, parent = property } = property;
  const end = start + property.length;
  const after = commas.find((offset) => offset >= end && offset < parent.offset + parent.length);
  const before = commas.findLast((offset) => offset < start && offset > parent.offset);

  let edited = after ? splice(text, after, after + 1) : text;
  const hasLinesToItself = /^[ \t]*[\r\n]/.test(edited.slice(end));
  const lead = hasLinesToItself ? /(?:\r\n|\r|\n)[ \t]*$/.exec(text.slice(0, start))?.[0] : '';
  edited = splice(edited, start - (lead?.length ?? 0), end);
  return !after && before ? splice(edited, before, before + 1) : edited;
}
