import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { atChromium, moveOffline } from '../support/chromium.ts';
import { giteaProgram, startGitea, USER } from '../support/gitea.ts';
import { barOf, press, pressLast } from '../support/person.ts';
import { Rig } from '../support/rig.ts';

if (await moveOffline()) {
  test(
    'Gitea is signed in to through a second Gitea, whose account stays out',
    { skip: giteaProgram.skip },
    async () => {
      const provider = await startGitea({ host: '127.0.0.2', name: 'Provider' });
      after(() => provider.stop());
      const app = await startGitea({
        name: 'Forge',
        settings:
          '[oauth2_client]\nENABLE_AUTO_REGISTRATION = true\nACCOUNT_LINKING = auto\nOPENID_CONNECT_SCOPES = email profile',
        async prepare(url) {
          const client = {
            name: 'Forge',
            confidential_client: true,
            redirect_uris: [`${url}/user/oauth2/Company/callback`],
          };
          const { client_id, client_secret } = await provider.api('/user/applications/oauth2', client);
          const source = `--name Company --provider openidConnect --auto-discover-url ${provider.url}/.well-known/openid-configuration`;
          return `admin auth add-oauth ${source} --key ${client_id} --secret ${client_secret}`.split(' ');
        },
      });
      after(() => app.stop());
      await using rig = await Rig.start({ driven: true });
      const agent = await rig.connect();
      const url = `${app.url}/user/settings`;

      await agent.fails('waiting_for_person', 'web_login', { url, timeout_seconds: 1 });
      const bar = await barOf(rig);
      await press(bar, 'Use Chromium…');
      const activate = (words: string) => () => atChromium.find(words).then(() => atChromium.key('Return'));
      await atChromium.leave('^Sign In - Forge', activate('Sign in with Company'));
      await atChromium.leave('^Sign In - Provider', async () => {
        await atChromium.find('Username or Email');
        await atChromium.key('Tab', 'ctrl+a');
        await atChromium.type(`${USER.name}\t${USER.password}\n`);
      });
      await atChromium.leave('^Provider', activate('Authorize Application'));
      await atChromium.window('Forge');
      await press(bar, 'Done');
      await bar.getByLabel('127.0.0.2').waitFor({ timeout: 60_000 });
      await press(bar, 'Keep Ticked Sites');
      assert.equal((await agent.ok('web_login', { url })).url, url);
      await pressLast(bar, 'Not Now');

      await agent.ok('web_navigate', { url: `${app.url}/repo/create` });
      await agent.ok('web_type', { selector: '#repo_name', text: 'through-chromium' });
      await agent.ok('web_click', { selector: 'role=button[name="Create Repository"]' });
      assert.equal((await app.api(`/repos/${USER.name}/through-chromium`)).name, 'through-chromium');
      await agent.fails('login_required', 'web_navigate', { url: `${provider.url}/user/settings` });
    },
  );
}
