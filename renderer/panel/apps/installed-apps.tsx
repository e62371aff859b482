import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { AiAppView } from '#app/contract/ai-apps.ts';
import { NamedRow, Row } from '../parts/layout.tsx';
import { showError, showSuccess, send } from '../store.ts';
import { OtherApp } from './other-app.tsx';

/** The AI apps on this machine, each with a button that adds Perch to its configuration or removes it. */
export function InstalledApps(): VNode | null {
  const [apps, setApps] = useState<AiAppView[]>();
  const load = (): void => void send('aiApps.list', {}).then(setApps, showError);

  // Reload on focus: the person may have left to install an app or fix its configuration.
  useEffect(() => {
    load();
    addEventListener('focus', load);
    return () => removeEventListener('focus', load);
  }, []);

  function change({ id, name }: AiAppView, connect: boolean): void {
    void send(connect ? 'aiApps.connect' : 'aiApps.disconnect', { id })
      .then(
        () => showSuccess(connect ? `Restart ${name} to start using Perch.` : `Perch was taken out of ${name}.`),
        showError,
      )
      .then(load);
  }

  if (!apps) return null;
  const installed = apps.filter((app) => app.installed);
  const known = new Intl.ListFormat('en').format(apps.map(({ name }) => name));
  return (
    <div class="card">
      {installed.length === 0 && (
        <Row title="No AI app was found" note={`Perch sets up ${known}. Install one, and it appears here.`} />
      )}
      {installed.map((app) => {
        const works = app.connected && !app.problem;
        return (
          <NamedRow
            key={app.id}
            name={app.name}
            tag={works && <span class="tag good">Set up</span>}
            note={app.problem && <span class="problem selectable">{app.problem}</span>}
          >
            <button
              class={works ? undefined : 'primary'}
              aria-label={works ? `Remove Perch from ${app.name}` : `Connect ${app.name}`}
              onClick={() => change(app, !works)}
            >
              {works ? 'Remove' : 'Connect'}
            </button>
          </NamedRow>
        );
      })}
      <OtherApp />
    </div>
  );
}
