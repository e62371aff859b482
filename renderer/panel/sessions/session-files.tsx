import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { FileView } from '#app/contract/files.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { Row, Section } from '../parts/layout.tsx';
import { run, send, state } from '../store.ts';
import { ago, countOf, SHOW_FILE_LABEL, size } from '../format.ts';

const FIRST_FILES = 5;
const MORE_FILES = 100;

export function SessionFiles({ session }: { session: string }): VNode | null {
  const [files, setFiles] = useState<FileView[]>([]);
  const [shown, setShown] = useState(FIRST_FILES);
  // Its session may have been deleted meanwhile.
  const load = (): Promise<void> => send('files.list', { session }).then(setFiles, () => setFiles([]));
  useEffect(() => {
    void load();
    // The person may have moved files in the meantime.
    const onFocus = (): void => void load();
    addEventListener('focus', onFocus);
    return () => removeEventListener('focus', onFocus);
  }, [state.sessions.find(({ name }) => name === session)?.downloads]);

  if (files.length === 0) return null;
  const more = files.length > shown && <button onClick={() => setShown(shown + MORE_FILES)}>Show More</button>;
  const total = `${countOf(files.length, 'file')} · ${size(files.reduce((sum, { bytes }) => sum + bytes, 0))}`;
  return (
    <Section title={`Files in ${session}`} note={total} actions={more}>
      <div class="card">
        {files.slice(0, shown).map(({ id, name, bytes, saved_at }) => (
          <Row
            key={id}
            title={<bdi class="line">{name}</bdi>}
            note={`${size(bytes)} · ${ago(saved_at)}${id === name ? '' : ' · by a cloud app'}`}
          >
            <button aria-label={`${SHOW_FILE_LABEL}: ${name}`} onClick={() => run('files.show', { session, id })}>
              {SHOW_FILE_LABEL}
            </button>
            <ConfirmButton
              label="Delete…"
              name={`Delete ${name}`}
              title={`Delete ${name}?`}
              verb="Delete"
              onConfirm={() => send('files.delete', { session, id }).finally(() => void load())}
            >
              It goes to the Trash.
            </ConfirmButton>
          </Row>
        ))}
      </div>
    </Section>
  );
}
