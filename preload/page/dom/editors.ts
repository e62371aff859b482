import { ask } from './channel.ts';

export const EDITOR = '.monaco-editor[data-uri], .cm-editor, .CodeMirror, .ace_editor';
/** Pages borrow an editor's class for its colours, so it counts only with a place for lines. */
const SHEET = '.view-lines, .cm-content, .CodeMirror-code, .ace_content, textarea';

export function isEditor(element: Element): boolean {
  return element.localName === 'div' && element.matches(EDITOR) && element.querySelector(SHEET) !== null;
}

/** The element that takes the editor's keys. */
export function editorInput(editor: Element): HTMLElement | null {
  return editor.querySelector<HTMLElement>('.native-edit-context, .cm-content') ?? editor.querySelector('textarea');
}

export function wholeEditorText(editor: Element): string | null {
  return ask('editor-text', '', editor);
}

/** For an editor whose model is out of reach: the lines that it has drawn, and whether those are all. */
export function drawnEditorText(editor: Element): { text: string; whole: boolean } {
  const lines = [...editor.querySelectorAll('.view-line, .cm-line, .CodeMirror-line, .ace_line')]
    .map((line) => ({ box: line.getBoundingClientRect(), text: line.textContent.replaceAll('\u00a0', ' ') }))
    .sort((a, b) => a.box.top - b.box.top);
  const frame = editor.getBoundingClientRect();
  const sheet = editor.querySelector('.view-lines')?.getBoundingClientRect();
  const last = lines.at(-1)?.box;
  const whole = !!sheet && !!last && sheet.top >= frame.top - 1 && last.bottom + last.height <= frame.bottom;
  return { text: lines.map((line) => line.text).join('\n'), whole };
}
