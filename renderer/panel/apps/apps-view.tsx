import type { VNode } from 'preact';
import { Section, View } from '../parts/layout.tsx';
import { state } from '../store.ts';
import { CloudApps } from './cloud-apps.tsx';
import { Consent } from './consent.tsx';
import { InstalledApps } from './installed-apps.tsx';
import { LocalApps } from './local-apps.tsx';

export function AppsView(): VNode {
  const { consents } = state.connector;
  return (
    <View title="Apps" showsConsents>
      {consents.map((consent) => (
        <Consent key={consent.id} consent={consent} />
      ))}
      <LocalApps />
      <CloudApps />
      <Section title="Installed apps" note="Connecting adds Perch to an app’s own settings, and changes nothing else.">
        <InstalledApps />
      </Section>
    </View>
  );
}
