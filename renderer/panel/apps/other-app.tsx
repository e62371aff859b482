import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { CopyButton } from '../parts/copyable.tsx';
import { Problem } from '../parts/problem.tsx';
import { scrollIntoView } from '../parts/scroll-into-view.ts';
import { errorMessage, send } from '../store.ts';

/** Shows the MCP configuration to paste into an AI app whose settings Perch cannot edit. */
export function OtherApp(): VNode {
  const [text, setText] = useState('');
  const [problem, setProblem] = useState('');

  function load(): void {
    setProblem('');
    send('aiApps.entry', {}).then(
      (perch) => setText(JSON.stringify({ mcpServers: { perch } }, null, 2)),
      (error) => setProblem(errorMessage(error)),
    );
  }

  return (
    <details onToggle={({ currentTarget }) => currentTarget.open && load()}>
      <summary class="row">
        <span class="grow row-title">Any other AI app</span>
        <small class="aside">Paste an entry by hand</small>
      </summary>
      <div class="other-app">
        <Problem>{problem}</Problem>
        {text && (
          <div ref={scrollIntoView}>
            <div class="section-head">
              <small class="grow">Add this to the app’s MCP settings, then restart the app.</small>
              <CopyButton text={text} name="Copy the entry" />
            </div>
            <pre class="selectable">{text}</pre>
          </div>
        )}
      </div>
    </details>
  );
}
