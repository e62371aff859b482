interface HasValue {
  getValue(): string;
}

interface CodeMirrorNode {
  view?: { state: { doc: { toString(): string } } };
}

interface EditorElement extends Element {
  CodeMirror?: HasValue;
  env?: { editor?: HasValue };
  cmView?: CodeMirrorNode;
  cmTile?: CodeMirrorNode;
}

interface MonacoGlobal {
  monaco?: { editor?: { getEditors?(): (HasValue & { getDomNode(): Element | null })[] } };
}

/** Code editors render only the visible lines. The full text is in a model that only the page's world can reach. */
export function editorText(root: EditorElement): string | null {
  const content = root.querySelector<EditorElement>('.cm-content');
  const view = (content?.cmTile ?? content?.cmView)?.view;
  if (view) return view.state.doc.toString();
  const monaco = (window as MonacoGlobal).monaco?.editor?.getEditors?.().find((each) => each.getDomNode() === root);
  return (monaco ?? root.CodeMirror ?? root.env?.editor)?.getValue() ?? null;
}
