import type { VNode } from 'preact';
import type { AppRule, Level } from '#app/contract/permissions.ts';
import { NamedRow, Row, Section } from '../parts/layout.tsx';
import { sessionsIncluding } from '../sessions/by-name.ts';
import { run, state } from '../store.ts';
import { KeepToSessions, localAppRules } from './keep-to-sessions.tsx';

const LEVELS: Record<Level, string> = { none: 'Nothing', read: 'Read only', act: 'Read and act', ask: 'Ask me' };

function LevelMenu(props: {
  label: string;
  level: Level | undefined;
  /** The level that applies when `level` is not set. */
  inherited?: Level;
  onChange: (level: Level | null) => void;
}): VNode {
  return (
    <select
      class="level"
      aria-label={props.label}
      value={props.level ?? ''}
      onChange={({ currentTarget: { value } }) => props.onChange(value === '' ? null : (value as Level))}
    >
      {props.inherited && <option value="">Default ({LEVELS[props.inherited].toLowerCase()})</option>}
      {Object.entries(LEVELS).map(([level, words]) => (
        <option key={level} value={level}>
          {words}
        </option>
      ))}
    </select>
  );
}

function LocalApp({ rule }: { rule: AppRule }): VNode {
  const { name: app } = rule;
  const connected = state.connected.includes(app);
  const levels = new Map(Object.entries(rule.sessions));

  const status = (
    <>
      <span class={connected ? 'dot' : 'dot off'} /> {connected ? 'Connected' : 'Not connected'}
    </>
  );
  return (
    <div class="card">
      <NamedRow name={app} note={status}>
        <LevelMenu
          label={`What ${app} may do`}
          level={rule.level}
          inherited={state.permissions.default_level}
          onChange={(level) => run('permissions.set', { app, level })}
        />
      </NamedRow>
      <KeepToSessions rule={rule} />
      {sessionsIncluding(levels.keys(), state.sessions).map(([key, session]) => (
        <div key={key} class="row within">
          <span class="line grow">
            <span class="soft">In</span> <bdi>{session}</bdi>
          </span>
          <LevelMenu
            label={`What ${app} may do in ${session}`}
            level={levels.get(key)}
            inherited={rule.level ?? state.permissions.default_level}
            onChange={(level) => run('permissions.set', { app, session, level })}
          />
        </div>
      ))}
    </div>
  );
}

export function LocalApps(): VNode {
  const { default_level } = state.permissions;
  const rules = localAppRules();
  return (
    <Section
      title="On this computer"
      note="Reading is opening pages and looking. Acting adds clicks, typing, scripts and uploads."
    >
      <div class="card">
        <Row
          title="By default, an app may"
          note="Apps choose their own names, so this also holds for one that changes its name."
        >
          <LevelMenu
            label="What an app may do by default"
            level={default_level}
            onChange={(level) => level && run('permissions.setDefault', { level })}
          />
        </Row>
        {rules.length === 0 && <p class="row soft">No app is connected. Each appears here once it connects.</p>}
      </div>
      {rules.map((rule) => (
        <LocalApp key={rule.name} rule={rule} />
      ))}
    </Section>
  );
}
