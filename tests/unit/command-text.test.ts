import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import fc from 'fast-check';
import { idFromEnds } from '#app/cli/bridge/messages.ts';
import { readLines } from '#app/cli/link/lines.ts';
import { asOneLine, asPlainText } from '#app/cli/terminal.ts';
import { parseSettingValue, parseToolArguments } from '#app/cli/parse-values.ts';

const schema = {
  required: ['text'],
  properties: {
    text: { type: 'string' },
    max_chars: { type: 'integer' },
    submit: { type: 'boolean' },
    values: { type: 'array' },
    fields: { type: 'object' },
  },
};
const read = (...words: string[]) => parseToolArguments(words, schema);

test("key=value is read by the tool's schema", () => {
  assert.deepEqual(read('text=123', 'Max-Chars= 50', 'submit=Yes'), { text: '123', max_chars: 50, submit: true });
  assert.deepEqual(read('text= a=b '), { text: ' a=b ' });
  assert.deepEqual(read('values=Red, dark', 'values=[x] done'), { values: ['Red, dark', '[x] done'] });
  assert.deepEqual(read('values=["a","b"]', 'fields={"n":"h1"}'), { values: ['a', 'b'], fields: { n: 'h1' } });
  assert.deepEqual(read(' {"text":"a"}', 'max_chars=many'), { text: 'a', max_chars: 'many' });
});

test('what is neither JSON nor a pair is refused with the form to use', () => {
  assert.throws(() => read('example.com'), /neither JSON nor key=value.*text=/);
  assert.throws(() => read("{'text': 1}"), /not valid JSON/);
  assert.throws(() => read('text=a', 'text=b'), /given twice/);
});

test('a setting is JSON, or what people type instead', () => {
  for (const words of [['["a.com","b.com"]'], ['a.com, b.com'], ['a.com', 'b.com'], ['[a.com,b.com]']]) {
    assert.deepEqual(parseSettingValue('sessions.work.allowlist', words), ['a.com', 'b.com']);
  }
  assert.deepEqual(parseSettingValue('allowlist', ['[127.0.0.1,localhost]']), ['127.0.0.1', 'localhost']);
  assert.deepEqual(parseSettingValue('connector.local_exceptions', ['[::1]:3000']), ['[::1]:3000']);
  assert.deepEqual(parseSettingValue('allowlist', ['[]']), []);
  assert.equal(parseSettingValue('allowlist', ['NULL']), null);
  assert.equal(parseSettingValue('connector.enabled', ['True']), true);
  assert.equal(parseSettingValue('idle_minutes', [' 0.5 ']), 0.5);
  assert.equal(parseSettingValue('connector.public_url', ['https://a.example']), 'https://a.example');
  assert.throws(() => parseSettingValue('allowlist', ['']), /empty/);
  assert.throws(() => parseSettingValue('allowlist', ['["a.com"']), /not valid JSON/);
});

test('no control reaches the terminal, and JSON keeps its meaning', () => {
  const unit = fc.constantFrom(...Array.from('a日\n\r\t\b\x07\x1b\x7f\x9b\u202e\u2066\u200f\u2028"\\'));
  const property = fc.property(fc.string({ unit }), (text) => {
    assert.doesNotMatch(asPlainText(text).replace(/[\n\t]/g, ''), /[\p{Cc}\p{Bidi_Control}\p{Zl}]/u);
    assert.doesNotMatch(asOneLine(text), /\p{Cc}/u);
    assert.equal(JSON.parse(asPlainText(JSON.stringify(text))), text);
  });
  fc.assert(property, { seed: 2 });
});

test('lines survive any chunking, and an overlong one gives only its id', async () => {
  const long = JSON.stringify({ params: { id: 1, text: 'x'.repeat(5000) }, jsonrpc: '2.0', id: 7 });
  const bytes = Buffer.from(`\uFEFFé\u2028日\n\n${long}\nlast`);
  for (const size of [1, 7, 4096, bytes.length]) {
    const chunks = Array.from({ length: bytes.length / size + 1 }, (_, n) => bytes.subarray(n * size, (n + 1) * size));
    const stream = Readable.from(chunks);
    const seen: unknown[] = [];
    readLines(stream, (line) => seen.push(line), {
      maxBytes: 1000,
      onTooLong: (...ends) => seen.push(idFromEnds(...ends)),
    });
    await once(stream, 'end');
    assert.deepEqual(seen, ['é\u2028日', 7, 'last']);
  }
});
