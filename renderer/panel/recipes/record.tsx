import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Icon } from '#renderer/icon.tsx';
import { Dialog } from '../parts/dialog.tsx';
import { showError, showSuccess, send, state } from '../store.ts';

/** Asks where the job begins, and opens the recorder's window there. */
export function RecordButton({ onSaved }: { onSaved: () => void }): VNode {
  const { sessions, handOvers } = state;
  const [asking, setAsking] = useState<{ hasBegun: boolean }>();
  // The command answers only when recording ends, so close the dialog as soon as the recorder's window opens.
  useEffect(() => {
    if (asking) asking.hasBegun = true;
    setAsking(undefined);
  }, [handOvers.filter(({ app }) => !app).length]);

  async function record(typed: (field: string) => string): Promise<void> {
    try {
      const session = typed('session').trim() || 'default';
      const { name, notes } = await send('recipes.record', { session, url: typed('url'), wait: true });
      showSuccess([`“${name}” is saved.`, ...notes].join(' '));
      onSaved();
    } catch (error) {
      if (!asking?.hasBegun) throw error;
      showError(error);
    }
  }

  return (
    <>
      <button onClick={() => setAsking({ hasBegun: false })}>
        <Icon name="add" /> Record a Recipe…
      </button>
      {asking && (
        <Dialog title="Record a Recipe" verb="Start Recording" onSubmit={record} onClose={() => setAsking(undefined)}>
          <p>Perch opens the page in a window. Do the job once there, for real, and Perch notes the steps.</p>
          <label>
            Page where the job begins
            <input name="url" placeholder="example.com/invoices" required />
          </label>
          <label>
            Session
            <input name="session" placeholder="default" list="recording-sessions" />
          </label>
          <datalist id="recording-sessions">
            {sessions.map(({ name }) => (
              <option key={name} value={name} />
            ))}
          </datalist>
        </Dialog>
      )}
    </>
  );
}
