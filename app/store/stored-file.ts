import { copyFileSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { messageOf } from '#app/base/failure.ts';
import { isRecord } from '#app/base/json.ts';

/** A JSON file that is replaced whole and atomically, and that only the user can read. */
export interface JsonFile {
  readonly path: string;
  write(value: Record<string, unknown>): void;
}

/** What a store needs from the app. */
export interface Storage {
  /** Perch's home folder. */
  readonly folder: string;
  open(name: string): JsonFile;
  /** Shows a notice to the user, in `perch status` and in the panel. */
  notify(notice: string): void;
}

interface Format<Value> {
  version: number;
  /** Upgrades content from an earlier version. The file itself changes only at the next save. */
  migrate?(content: Record<string, unknown>, from: number): Record<string, unknown>;
  /** Throws if the content is not valid. It gets `{}` when there is no file yet. */
  parse(content: Record<string, unknown>): Value;
  /** What to use when the file is damaged. It must allow nothing that the lost content might have forbidden. */
  recover(content: Record<string, unknown> | undefined, text: string): Value;
  /** Whether other files show that this one should exist, in which case a missing file counts as damaged. */
  isExpected?(): boolean;
  /** The end of the notice about a damaged file: what now applies, and what the user should do. */
  advice: string;
}

/** A versioned JSON file. If it is damaged, a copy is kept under another name and the user is notified. */
export class StoredFile<Value extends object> {
  readonly #file: JsonFile;
  readonly #version: number;
  #value: Value;

  constructor(storage: Storage, name: string, format: Format<Value>) {
    this.#file = storage.open(name);
    this.#version = format.version;
    let content: Record<string, unknown> | undefined;
    let text: string | undefined = '';
    try {
      text = readText(this.#file.path);
      if (text === undefined && format.isExpected?.()) throw new Error('it is missing');
      const { version = format.version, ...rest } = parseObject(text ?? '{}');
      content = rest;
      if (format.migrate && typeof version === 'number' && version >= 1 && version < format.version)
        content = format.migrate(content, version);
      else if (version !== format.version) throw new Error(`its version is not ${format.version}`);
      this.#value = format.parse(content);
    } catch (error) {
      this.#value = format.recover(content, text ?? '');
      const where = this.#setAside(storage.folder, text !== undefined);
      storage.notify(`${basename(this.#file.path)} was damaged (${messageOf(error)}). ${where} ${format.advice}`);
    }
  }

  get value(): Value {
    return this.#value;
  }

  /** If the write fails, this throws and the old value stays in force. */
  save(value: Value): void {
    this.#file.write({ version: this.#version, ...value });
    this.#value = value;
  }

  #setAside(folder: string, exists: boolean): string {
    const copy = join(folder, `${basename(this.#file.path)}.damaged-${Date.now()}`);
    try {
      if (exists) copyFileSync(this.#file.path, copy);
      this.save(this.#value);
      return exists ? `It is kept as ${copy}.` : 'It was made anew.';
    } catch {
      return 'It is left where it is.';
    }
  }
}

function readText(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** Accepts comments and trailing commas, because users edit these files by hand. */
export function parseObject(text: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const content: unknown = parse(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first)
    throw new Error(`${printParseErrorCode(first.error)} in line ${text.slice(0, first.offset).split('\n').length}`);
  if (!isRecord(content)) throw new Error('it is not an object');
  return content;
}
