import type { VNode } from 'preact';
import { InstalledApps } from '../apps/installed-apps.tsx';
import { Bird } from '#renderer/icon.tsx';
import { Row, Section } from '../parts/layout.tsx';
import { AddLogin } from './add-login.tsx';

export function Welcome(): VNode {
  return (
    <div class="welcome">
      <div class="hello">
        <Bird />
        <h2>Welcome to Perch</h2>
        <p>Sign in to a site once, and your AI apps can use it for you. They never see your password.</p>
      </div>
      <Section title="1. Connect an AI app">
        <InstalledApps />
      </Section>
      <Section title="2. Sign in to a site">
        <div class="card">
          <Row title="You sign in by hand, as you usually do" note="Or skip this: an app will ask when it needs to.">
            <AddLogin />
          </Row>
        </div>
      </Section>
    </div>
  );
}
