import assert from 'node:assert/strict';
import { homedir } from 'node:os';
import { test } from 'node:test';
import { parseBrowser } from '#app/settings/installed-browsers.ts';
import { parseSites } from '#app/addresses/site.ts';

test('a browser is named as people name it', () => {
  const names = {
    chrome: ['Chrome', ' Google  Chrome\r\n', 'google-chrome-stable', 'Google Chrome.app'],
    edge: ['EDGE', 'Microsoft Edge', 'msedge'],
    brave: ['"Brave Browser"'],
    [`${homedir()}/Applications/Vivaldi.app`]: ['~/Applications/Vivaldi.app/'],
  };
  for (const [meant, typed] of Object.entries(names)) for (const each of typed) assert.equal(parseBrowser(each), meant);
  for (const own of [null, '', ' Perch ']) assert.equal(parseBrowser(own), null);
  for (const other of ['safari', 'sh', 'chrome --flag']) assert.throws(() => parseBrowser(other), /Give chrome, edge/);
});

test('sites to keep are taken as hosts or addresses', () => {
  assert.deepEqual(
    parseSites([' Mail.Example.co.uk, https://bücher.example/a?b ', '*.example.co.uk,localhost:3000,']),
    ['example.co.uk', 'xn--bcher-kva.example', 'localhost'],
  );
  for (const typed of [' , ', '*']) assert.throws(() => parseSites([typed]), /Name each site/);
});
