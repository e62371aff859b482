import type { VNode } from 'preact';
import { fail, say, send } from '../store.ts';

export function Copyable({ text }: { text: string }): VNode {
  return (
    <span class="copyable">
      <code class="selectable">{text}</code>
      <button
        type="button"
        aria-label={`Copy ${text}`}
        onClick={() => void send('clipboard.write', { text }).then(() => say('Copied.'), fail)}
      >
        Copy
      </button>
    </span>
  );
}
