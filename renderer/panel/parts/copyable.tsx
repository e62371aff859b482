import type { VNode } from 'preact';
import { showError, showSuccess, send } from '../store.ts';

/** `name` is for a screen reader. */
export function CopyButton({ text, name }: { text: string; name: string }): VNode {
  const copy = (): void => void send('clipboard.write', { text }).then(() => showSuccess('Copied.'), showError);
  return (
    <button type="button" aria-label={name} onClick={copy}>
      Copy
    </button>
  );
}

export function Copyable({ text }: { text: string }): VNode {
  return (
    <span class="copyable">
      <code class="selectable">{text}</code>
      <CopyButton text={text} name={`Copy ${text}`} />
    </span>
  );
}
