/** Code editors: Monaco, CodeMirror and Ace. */
import { ask } from './channel.ts';

export const EDITOR = '.monaco-editor[data-uri], .cm-editor, .CodeMirror, .ace_editor';
/** Pages reuse an editor's class just for its colours, so a real editor must also contain one of these. */
const LINE_CONTAINER = '.view-lines, .cm-content, .CodeMirror-code, .ace_content, textarea';

export function isEditor(element: Element): boolean {
  return element.localName === 'div' && element.matches(EDITOR) && element.querySelector(LINE_CONTAINER) !== null;
}

/** The element that receives the editor's keystrokes. */
export function editorInput(editor: Element): HTMLElement | null {
  return editor.querySelector<HTMLElement>('.native-edit-context, .cm-content') ?? editor.querySelector('textarea');
}

export function wholeEditorText(editor: Element): string | null {
  return ask('editor-text', '', editor);
}

/** Fallback when the editor's model is inaccessible: the rendered lines, and whether they are the whole text. */
export function drawnEditorText(editor: Element): { text: string; whole: boolean } {
  const lines = [...editor.querySelectorAll('.view-line, .cm-line, .CodeMirror-line, .ace_line')]
    .map((line) => ({ box: line.getBoundingClientRect(), text: line.textContent.replaceAll('\u00a0', ' ') }))
    .sort((a, b) => a.box.top - b.box.top);
  const frame = editor.getBoundingClientRect();
  const container = editor.querySelector('.view-lines')?.getBoundingClientRect();
  const last = lines.at(-1)?.box;
  const whole = !!container && !!last && container.top >= frame.top - 1 && last.bottom + last.height <= frame.bottom;
  return { text: lines.map((line) => line.text).join('\n'), whole };
}
