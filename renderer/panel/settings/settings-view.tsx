import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { splitHosts } from '#app/contract/host-list.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import { KeepToSessions, localAppRules } from '../apps/keep-to-sessions.tsx';
import { Row, Section, SwitchRow, View } from '../parts/layout.tsx';
import { useBrowsers } from '../parts/use-browsers.ts';
import { sortedByName } from '../sessions/by-name.ts';
import { showError, run, send, state } from '../store.ts';
import { countOf } from '../format.ts';
import { ChangeSettings } from './change-settings.tsx';
import { ConnectorSettings } from './connector-settings.tsx';
import { AbsentSessionLimits } from './session-limits.tsx';
import { ListField } from './list-field.tsx';
import { SiteList } from './site-list.tsx';
import { ValueField } from './value-field.tsx';

function SignInBrowser(): VNode {
  const browsers = useBrowsers();
  return (
    <Row
      title={<label for="sign-in-browser">Sign in with</label>}
      note={
        browsers.length > 0
          ? 'Another browser can use passkeys, and fewer sites refuse it.'
          : 'Install Chrome, Edge or Brave to use passkeys.'
      }
    >
      <select
        id="sign-in-browser"
        value={state.settings.sign_in_browser ?? ''}
        onChange={(event) => run('settings.set', { key: 'sign_in_browser', value: event.currentTarget.value || null })}
      >
        <option value="">Perch’s window</option>
        {browsers.map(({ value, name }) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </Row>
  );
}

function General(): VNode {
  const { settings, openAtLogin } = state;
  return (
    <Section title="General">
      <div class="card">
        <SwitchRow
          title="Open at login"
          note={openAtLogin === undefined && 'Only the installed Mac app can do this.'}
          on={openAtLogin === true}
          disabled={openAtLogin === undefined}
          onChange={(open) => run('openAtLogin.set', { open })}
        />
        <SignInBrowser />
        <ValueField
          setting="idle_minutes"
          label="Close idle tabs after"
          note="Logins stay."
          unit="minutes"
          rule="a number above 0, up to 10080 (a week)"
          value={settings.idle_minutes}
        />
        <ValueField
          setting="max_open_tabs"
          label="Keep at most"
          unit="tabs"
          rule="a whole number from 1 to 200"
          value={settings.max_open_tabs}
        />
        <ValueField
          setting="navigation_timeout_ms"
          label="Wait for a page up to"
          note="For browser_navigate, unless the app says how long."
          unit="ms"
          rule="a whole number from 1 to 300000"
          value={settings.navigation_timeout_ms}
        />
      </div>
    </Section>
  );
}

function Limits(): VNode {
  const sessionSettings = new Map(Object.entries(state.settings.sessions));

  return (
    <Section title="Sites and scripts" note="A site must pass both this list and its session’s.">
      <div class="card">
        <SiteList setting="allowlist" list={state.settings.allowlist} />
      </div>
      {sortedByName(state.sessions).map(({ name }) => {
        const key = sessionKey(name);
        const { allowlist = null, allow_eval = true } = sessionSettings.get(key) ?? {};
        return (
          <details key={key} class="card">
            <summary class="row">
              <span class="line grow">
                <span class="soft">In</span> <bdi class="strong">{name}</bdi>
              </span>
              <small class="aside">
                {allowlist ? `Only ${countOf(allowlist.length, 'site')}` : 'No list'} · scripts{' '}
                {allow_eval ? 'on' : 'off'}
              </small>
            </summary>
            <SiteList setting={`sessions.${key}.allowlist`} list={allowlist} session={name} />
            {allowlist && localAppRules().map((rule) => <KeepToSessions key={rule.name} rule={rule} />)}
            <SwitchRow
              title="Let apps run scripts"
              note="A script (web_eval) can read and do whatever the page can."
              session={name}
              on={allow_eval}
              onChange={(value) => run('settings.set', { key: `sessions.${key}.allow_eval`, value })}
            />
          </details>
        );
      })}
      <AbsentSessionLimits />
      <div class="card">
        <Row
          title="Sites that may reach this computer and its network"
          note="For a public https:// site that talks to a program of yours. Never in a cloud app’s tabs."
        />
        <ListField
          setting="local_network_sites"
          entries={state.settings.local_network_sites}
          label="Site that may reach this computer"
          placeholder="example.com"
          split={splitHosts}
        />
      </div>
    </Section>
  );
}

function Tools(): VNode {
  const { disabled_tools, upload_folders } = state.settings;
  const setEnabled = (tool: string, on: boolean): void => {
    const others = disabled_tools.filter((other) => other !== tool);
    run('settings.set', { key: 'disabled_tools', value: on ? others : [...others, tool] });
  };
  const chooseFolder = async (): Promise<void> => {
    const folder = await send('folder.choose', {});
    if (folder) await send('settings.set', { key: 'upload_folders', value: [...upload_folders, folder] });
  };
  return (
    <Section title="Tools and files">
      <div class="card">
        <Row title="Folders that apps may upload from" note="Besides what the session itself downloaded." />
        <ListField
          setting="upload_folders"
          entries={upload_folders}
          label="Folder to allow uploads from"
          placeholder="~/Documents/Invoices"
          split={(typed) => [typed.trim()]}
        >
          <button type="button" onClick={() => void chooseFolder().catch(showError)}>
            Choose…
          </button>
        </ListField>
      </div>
      <details class="card">
        <summary class="row">
          <span class="grow row-title">Tools that apps may use</span>
          <small class="aside">{disabled_tools.length === 0 ? 'All' : `${disabled_tools.length} turned off`}</small>
        </summary>
        <div class="tools">
          {state.tools.map((tool) => (
            <label key={tool}>
              <input
                type="checkbox"
                checked={!disabled_tools.includes(tool)}
                onChange={(event) => setEnabled(tool, event.currentTarget.checked)}
              />
              {tool}
            </label>
          ))}
        </div>
      </details>
    </Section>
  );
}

export function SettingsView({ part }: { part?: string }): VNode {
  const { version, logins_encrypted } = state.status;
  useLayoutEffect(() => {
    if (part) document.getElementById(part)?.closest('section')?.scrollIntoView();
  }, [part]);
  return (
    <View title="Settings">
      <General />
      <ChangeSettings />
      <Limits />
      <Tools />
      <ConnectorSettings />
      <small class="about selectable">
        Perch {version}
        {!logins_encrypted && ' · Saved cookies are not encrypted on this computer'}
      </small>
    </View>
  );
}
