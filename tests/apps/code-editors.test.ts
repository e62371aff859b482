import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bundled } from '../support/widgets.ts';
import { refOf, world } from '../support/world.ts';

const w = world();
const type = (selector: string, text: string, more = {}) => w.agent.ok('web_type', { selector, text, ...more });
const CODE = 'def größe(x):\n    if x:\n        return ["日本語", (1,\n  2)]\n\n\treturn "😀"\n';
const LONG = Array.from({ length: 300 }, (_, line) => `line_${line} = ${line}`).join('\n');

const EDITORS = {
  Monaco: `import * as monaco from './node_modules/monaco-editor/esm/vs/editor/editor.main.js';
    const editor = monaco.editor.create(box, { value: 'old', language: 'python' });
    window.held = () => editor.getValue();`,
  CodeMirror: `import { basicSetup, EditorView } from 'codemirror';
    import { python } from '@codemirror/lang-python';
    const view = new EditorView({ doc: 'old', extensions: [basicSetup, python()], parent: box });
    window.held = () => view.state.doc.toString();`,
};

for (const [name, source] of Object.entries(EDITORS)) {
  test(`${name} takes code exactly, and is read whole or said to be partial`, async () => {
    await w.open(`<div id=box style="height:300px;overflow:auto"></div>${bundled(w.site, source)}`);
    const editor = refOf(await w.agent.read(), 'editor');
    await type(editor, CODE);
    await type(editor, '# end', { append: true });
    assert.equal(await w.value('held()'), `${CODE}# end`);
    await type(editor, LONG);
    const { content, notes = [] } = await w.agent.ok('web_read');
    assert.ok(content.includes(LONG) || /partial/.test(notes.join()), content);
    await type(editor, '');
    assert.equal(await w.value('held()'), '');
  });

  test(`${name} is found again by a recipe, though it has no name`, async () => {
    await w.open(`<input aria-label=Title><div id=box style="height:300px"></div>${bundled(w.site, source)}`);
    await type(refOf(await w.agent.read(), 'editor'), 'first = 1');
    await w.agent.ok('recipe_save', { name, description: '', parameters: { code: 'first = 1' } });
    await w.agent.ok('recipe_run', { name, arguments: { code: CODE } });
    assert.equal(await w.value('held()'), CODE);
  });
}
