import assert from 'node:assert/strict';
import { once } from 'node:events';
import { globSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { run } from '../support/command.ts';
import { TERMS } from '../support/connector.ts';
import { turnOnConnector } from '../support/remote.ts';
import { Rig } from '../support/rig.ts';

const SUITE = fileURLToPath(import.meta.resolve('@modelcontextprotocol/conformance/dist/index.js'));

/** By the name of a scenario, or of one check in it. The first that fits gives the reason. */
const NOT_APPLICABLE = {
  'Perch offers no resources': /^resources-|-resource-not-found$|^sep-2549-resources-/,
  'Perch offers no prompts': /^prompts-|^sep-2549-prompts-/,
  'Perch offers no completion or logging': /^completion-|logging/,
  'Perch asks the person in its own window, never through the client':
    /elicitation|sampling|^input-required-|(undeclared|missing)-capability/,
  'Perch’s lists send no notice of change': /-list-changed-on-subscription$/,
  'Perch does not resume streams': /^server-sse-polling$/,
  'no tool takes an argument in a header': /^http-custom-header-/,
  // Two of these would pass, but only on Perch's answer that there is no such tool.
  'it calls one of the suite’s own sample tools': /^tools-call-|^json-schema-2020-12$/,
};
const reasonFor = (name) => Object.keys(NOT_APPLICABLE).find((reason) => NOT_APPLICABLE[reason].test(name));

const rig = await Rig.start();
const port = await turnOnConnector(rig, []);
const authorization = `Bearer ${await rig.command('connector.token', { name: 'suite', terms: TERMS })}`;
// The suite cannot send a token. Host and Origin pass through as they came.
const proxy = createServer((incoming, response) => {
  const { method, url: path, headers } = incoming;
  const onward = request({ host: '127.0.0.1', port, method, path, headers: { ...headers, authorization } }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
  );
  incoming.pipe(onward).on('error', () => response.destroy());
}).listen(0, '127.0.0.1');
await once(proxy, 'listening');
after(() => rig.stop().finally(() => proxy.close()));

/** Each scenario that ran, with its checks. */
async function runSuite(name, command, ...args) {
  const cwd = join(rig.home.root, name);
  await run(process.execPath, [SUITE, command, ...args, '--output-dir', cwd], process.env);
  return globSync('*/checks.json', { cwd }).map((file) => ({
    scenario: dirname(file).replace(/^(authorization-)?server-|-\d{4}-\d\d-\d\dT.*$/g, ''),
    checks: JSON.parse(readFileSync(join(cwd, file), 'utf8')).filter(({ status }) => status !== 'INFO'),
  }));
}

for (const [revision, expected] of Object.entries({
  '2025-11-25': { scenarios: 33, applicable: 6, passedChecks: 15 },
  '2026-07-28': { scenarios: 40, applicable: 6, passedChecks: 51 },
})) {
  test(`${revision}: each check of the official suite passes, or has a reason not to apply`, async (t) => {
    const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
    const ran = await runSuite(revision, 'server', '--url', url, '--suite', 'all', '--spec-version', revision);
    const counts = { scenarios: ran.length, applicable: 0, passedChecks: 0 };
    for (const { scenario, checks } of ran) {
      const reason = reasonFor(scenario);
      if (reason) t.diagnostic(`${scenario} does not apply: ${reason}`);
      else counts.applicable++;
      for (const { id, status, errorMessage } of checks) {
        // Even a refusal must fit the revision's schema.
        if (reason && id !== 'wire-schema-valid') continue;
        if (status !== 'SUCCESS' && reasonFor(id)) t.diagnostic(`${scenario}, ${id} does not apply: ${reasonFor(id)}`);
        else assert.equal(status, 'SUCCESS', `${scenario}, ${id}: ${errorMessage}`);
        if (status === 'SUCCESS' && !reason) counts.passedChecks++;
      }
    }
    assert.deepEqual(counts, expected);
  });
}

test('the suite accepts the authorization server’s metadata', async () => {
  const resource = await (await fetch(`http://127.0.0.1:${port}/.well-known/oauth-protected-resource/mcp`)).json();
  const args = ['--url', resource.authorization_servers[0], '--scenario', 'authorization-server-metadata-endpoint'];
  const [{ checks }] = await runSuite('authorization', 'authorization', ...args);
  assert.equal(checks.find(({ id }) => id === 'authorization-server-metadata').status, 'SUCCESS');
});
