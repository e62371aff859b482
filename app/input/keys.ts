/** Parses key names such as `Mod+a` into the key events that Chromium expects. */
import type { ClipboardKey } from '#app/contract/page-transfer.ts';
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

export type Modifier = 'Alt' | 'Control' | 'Meta' | 'Shift';

export interface KeyPress {
  key: string;
  code: string;
  keyCode: number;
  /** The text that the key types, if any. */
  text?: string;
  modifiers: Modifier[];
  /** The editing command to send too. On macOS, shortcuts work through the menu, which synthetic keys miss. */
  command?: string;
  /** Set for copy, cut and paste, which Perch performs itself on the caller's private clipboard. */
  clipboard?: ClipboardKey;
}

const NAMED: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};
const ALIASES: Record<string, string> = {
  return: 'Enter',
  esc: 'Escape',
  del: 'Delete',
  up: 'ArrowUp',
  down: 'ArrowDown',
  left: 'ArrowLeft',
  right: 'ArrowRight',
  space: ' ',
  plus: '+',
  ctrl: 'Control',
  cmd: 'Meta',
  command: 'Meta',
  option: 'Alt',
  pgup: 'PageUp',
  pgdn: 'PageDown',
};
/** Each key of a US keyboard that is not a letter: its characters without and with Shift, its code and its key code. */
const SYMBOLS: [string, string, number][] = [
  [' ', 'Space', 32],
  [';:', 'Semicolon', 186],
  ['=+', 'Equal', 187],
  [',<', 'Comma', 188],
  ['-_', 'Minus', 189],
  ['.>', 'Period', 190],
  ['/?', 'Slash', 191],
  ['`~', 'Backquote', 192],
  ['[{', 'BracketLeft', 219],
  ['\\|', 'Backslash', 220],
  [']}', 'BracketRight', 221],
  ['\'"', 'Quote', 222],
  ...Array.from(')!@#$%^&*(', (shifted, digit): [string, string, number] => [
    `${digit}${shifted}`,
    `Digit${digit}`,
    48 + digit,
  ]),
];
const MAC_COMMANDS: Record<string, string> = {
  'Meta+a': 'selectAll',
  // Models often write Control when they mean Command.
  'Control+a': 'selectAll',
  'Control+z': 'undo',
  'Control+Shift+Z': 'redo',
  'Meta+z': 'undo',
  'Meta+Shift+Z': 'redo',
  'Meta+Backspace': 'deleteToBeginningOfLine',
  'Alt+Backspace': 'deleteWordBackward',
  'Meta+ArrowLeft': 'moveToLeftEndOfLine',
  'Meta+ArrowRight': 'moveToRightEndOfLine',
  'Meta+ArrowUp': 'moveToBeginningOfDocument',
  'Meta+ArrowDown': 'moveToEndOfDocument',
  'Alt+ArrowLeft': 'moveWordLeft',
  'Alt+ArrowRight': 'moveWordRight',
};
const CLIPBOARD_KEYS: [ClipboardKey, RegExp][] = [
  ['copy', /^((Control|Meta)\+(Shift\+)?c|Control\+Insert)$/i],
  ['cut', /^((Control|Meta)\+x|Shift\+Delete)$/i],
  ['paste', /^((Control|Meta)\+(Shift\+)?v|Shift\+Insert)$/i],
];
const MAX_PRESSES = 50;

function keyName(typed: string, platform: string): string | undefined {
  const lower = typed.toLowerCase();
  if (lower === 'mod' || lower === 'controlormeta') return platform === 'darwin' ? 'Meta' : 'Control';
  if (Array.from(typed).length === 1) return typed;
  return Object.hasOwn(ALIASES, lower)
    ? ALIASES[lower]
    : Object.keys(NAMED).find((name) => name.toLowerCase() === lower);
}

export function parseModifier(typed: string, platform: string = process.platform): Modifier {
  const name = keyName(typed.trim(), platform);
  if (name === 'Alt' || name === 'Control' || name === 'Meta' || name === 'Shift') return name;
  throw new Failure('invalid_arguments', `${quote(typed)} is not a modifier. Use Mod, Shift, Alt, Control or Meta.`);
}

/** The press that types one character. */
export function pressFor(character: string, modifiers: Modifier[] = []): KeyPress {
  const upper = character.toUpperCase();
  const [, code = '', keyCode = 0] = /^[a-z]$/i.test(character)
    ? ['', `Key${upper}`, upper.charCodeAt(0)]
    : (SYMBOLS.find(([characters]) => characters.includes(character)) ?? []);
  const types = modifiers.every((modifier) => modifier === 'Shift');
  return { key: character, code, keyCode, modifiers, ...(types && { text: character }) };
}

/** Parses one chord, such as `Mod+a`, or several separated by spaces. */
export function parseKeys(typed: string, platform: string = process.platform): KeyPress[] {
  const chords =
    typed === ' '
      ? ['Space']
      : typed
          .trim()
          .replace(/(\w) *\+ *(?=\S)/g, '$1+')
          .replace(/\b(arrow|page) (?=up|down|left|right)/gi, '$1')
          .split(/\s+/);
  if (chords.length > MAX_PRESSES)
    throw new Failure('limit_exceeded', `One call presses at most ${MAX_PRESSES} keys. Use web_type for text.`);
  return chords.map((chord) => parseChord(chord, platform));
}

function parseChord(chord: string, platform: string): KeyPress {
  const parts = chord.split(/\+(?=.)/);
  let key = keyName(parts.pop() ?? '', platform);
  if (!key)
    throw new Failure(
      'invalid_arguments',
      `${quote(chord)} is not a key. Use names such as Enter, ArrowDown or Mod+a; web_type is for text.`,
    );
  const modifiers = [...new Set(parts.map((part) => parseModifier(part, platform)))].sort();
  if (modifiers.includes('Shift'))
    key = /^[a-z]$/.test(key) ? key.toUpperCase() : (SYMBOLS.find(([pair]) => pair[0] === key)?.[0][1] ?? key);
  else if (modifiers.length > 0 && key.length === 1) key = key.toLowerCase();
  const name = [...modifiers, key].join('+');
  const keyCode = NAMED[key];
  const press = keyCode === undefined ? pressFor(key, modifiers) : { key, code: key, keyCode, modifiers };
  const [clipboard] = CLIPBOARD_KEYS.find(([, chords]) => chords.test(name)) ?? [];
  // Clear the key code, or Chromium would handle the shortcut itself and use the system clipboard.
  if (clipboard) return { ...press, keyCode: 0, clipboard };
  const entersLine = key === 'Enter' && modifiers.every((modifier) => modifier === 'Shift');
  const command = platform === 'darwin' ? MAC_COMMANDS[name] : undefined;
  return { ...press, ...(entersLine && { text: '\r' }), ...(command && { command }) };
}
