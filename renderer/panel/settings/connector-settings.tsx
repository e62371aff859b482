import type { VNode } from 'preact';
import { splitHosts } from '#app/contract/host-list.ts';
import { Row, Section, SwitchRow } from '../parts/layout.tsx';
import { run, state } from '../store.ts';
import { ListField } from './list-field.tsx';
import { TunnelSteps } from './tunnel-steps.tsx';
import { ValueField } from './value-field.tsx';

export function ConnectorSettings(): VNode {
  const { enabled, port, public_url, local_exceptions } = state.settings.connector;
  const { listening, problem } = state.connector;
  const status = listening
    ? `Listening on 127.0.0.1:${port}. No app gets in until you allow it.`
    : 'For claude.ai, ChatGPT and API clients, through a tunnel of your own.';
  return (
    <Section title="Cloud connector">
      <div class="card" id="connector">
        <SwitchRow
          title="Let cloud apps connect"
          note={problem ? <span class="problem">{problem}</span> : status}
          on={enabled}
          onChange={(value) => run('settings.set', { key: 'connector.enabled', value })}
        />
        <ValueField
          setting="connector.public_url"
          label="Public address"
          note="Where your tunnel publishes Perch."
          placeholder="https://my-mac.example.ts.net"
          value={public_url}
        />
        <ValueField setting="connector.port" label="Port" unit="" rule="a whole number from 1 to 65535" value={port} />
        <TunnelSteps port={port} />
        <div>
          <Row
            title="Local exceptions"
            note="Cloud apps can reach nothing on this computer or its network, except what you list here."
          />
          <ListField
            setting="connector.local_exceptions"
            entries={local_exceptions}
            label="Local address to open to cloud apps"
            placeholder="localhost:3000"
            split={splitHosts}
          />
        </div>
      </div>
    </Section>
  );
}
