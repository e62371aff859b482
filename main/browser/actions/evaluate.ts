import type { Protocol } from 'devtools-protocol';
import { LIMITS } from '../../../app/contract/limits.ts';
import type { Effects } from '../../../app/core/page-actor.ts';
import { NOTHING_CHANGED } from '../../../app/core/changes.ts';
import { Failure, messageOf } from '../../../app/core/failure.ts';
import { quote } from '../../../app/core/text.ts';
import { ignore, within } from '../../../app/core/waiting.ts';
import { act } from './action.ts';
import { unlessGone, type PageCall } from '../tab/page-call.ts';
import { describeException } from '../tab/traffic.ts';

const GROUP = 'perch-eval';

export async function evaluate(call: PageCall, js: string): Promise<Effects & { value: unknown }> {
  let value: unknown = null;
  const { changes, ...effects } = await act(call, {
    ready: async () => undefined,
    deed: () => ({ did: 'Ran a script', asks: { deed: 'run a script', facts: [{ name: 'Script', value: js }] } }),
    async send(_, { note }) {
      try {
        const outcome = await within(
          LIMITS.scriptMs,
          run(call, js)
            .catch(unlessGone)
            .then((json) => ({ json })),
        );
        if (!outcome) {
          const looped = await call.tab.stopFrozenScript(200);
          throw new Failure(
            'timeout',
            `The script ${looped ? 'was still running, and was stopped,' : 'was still waiting on a promise'} after ${LIMITS.scriptMs / 1000} s. Make it do less at a time.`,
          );
        }
        if (outcome.json === undefined) return note('The page left before the value could be read.');
        const { text, cut } = outcome.json;
        value = cut ? text : JSON.parse(text);
        if (cut) note(`The value was cut to ${LIMITS.answerChars} characters. Return a part of it.`);
      } finally {
        call.tab.cdp.send('Runtime.releaseObjectGroup', { objectGroup: GROUP }).catch(ignore);
      }
    },
  });
  return { value, ...effects, ...(changes !== NOTHING_CHANGED && { changes }) };
}

async function run(call: PageCall, js: string): Promise<{ text: string; cut: boolean }> {
  const checked = ({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject => {
    if (exceptionDetails)
      throw new Failure(
        'eval_error',
        `The script threw ${quote(describeException(exceptionDetails), 500)}. Mend it and try again.`,
      );
    return result;
  };
  // As in a console: `await` works at the top, and a `const` may be declared again by the next call.
  const evaluateAs = (expression: string): Promise<Protocol.Runtime.EvaluateResponse> =>
    call.send('Runtime.evaluate', { expression, replMode: true, awaitPromise: true, objectGroup: GROUP });
  let reply = await evaluateAs(js);
  if (reply.exceptionDetails && describeException(reply.exceptionDetails).includes('Illegal return'))
    reply = await evaluateAs(`(async () => {${js}\n})()`);
  const bare = js.trim().replace(/;+$/, '');
  // As a statement, a function with no name is no JavaScript.
  if (reply.exceptionDetails && /^(async\s+)?function\s*\(/.test(bare)) reply = await evaluateAs(`(${bare}\n)`);
  if (isOnlyAFunction(bare, checked(reply))) {
    const functionDeclaration = 'function () { return (0, this)(); }';
    reply = await call.send('Runtime.callFunctionOn', {
      objectId: reply.result.objectId,
      functionDeclaration,
      awaitPromise: true,
      objectGroup: GROUP,
    });
  }
  const { objectId, value, unserializableValue } = checked(reply);
  if (typeof value === 'string' && value.length > LIMITS.answerChars)
    return { text: value.slice(0, LIMITS.answerChars), cut: true };
  if (!objectId) return { text: JSON.stringify(unserializableValue ?? value ?? null), cut: false };
  const request = {
    objectId,
    functionDeclaration: serialise.toString(),
    arguments: [{ value: LIMITS.answerChars }],
    returnByValue: true,
    awaitPromise: true,
  };
  const json = checked(await call.send('Runtime.callFunctionOn', request)).value as { text: unknown; cut: unknown };
  try {
    const text = String(json.text).slice(0, LIMITS.answerChars);
    if (!json.cut) JSON.parse(text);
    return { text, cut: json.cut === true };
  } catch (error) {
    throw new Failure('eval_error', `The value could not be read: ${quote(messageOf(error))}. Return plain data.`);
  }
}

/** A script that is nothing but a function was meant to be called. One that names or stores a function was not. */
function isOnlyAFunction(js: string, { type, description = '' }: Protocol.Runtime.RemoteObject): boolean {
  if (type !== 'function' || !js.includes(description) || /^class\b/.test(description)) return false;
  return /^[\s();]*$/.test(js.replace(description, '').replace(/\/\/.*|\/\*[^]*?\*\//g, ''));
}

/** Runs in the page, so it uses nothing outside itself. It stops at the limit, and at a cycle. */
async function serialise(this: unknown, maxChars: number): Promise<{ text: string; cut: boolean }> {
  const path: unknown[] = [];
  let text = '';
  const write = (value: unknown): void => {
    if (text.length > maxChars) return;
    if (
      typeof value === 'bigint' ||
      typeof value === 'function' ||
      typeof value === 'symbol' ||
      value instanceof Error ||
      value instanceof RegExp
    )
      value = value.toString();
    else if (value instanceof Node)
      value = value instanceof Element ? `<${value.localName}${value.id && ` id=${value.id}`}>` : value.nodeName;
    else if (path.includes(value)) value = '[circular]';
    else if (typeof (value as Date | undefined)?.toJSON === 'function') value = (value as Date).toJSON();
    if (typeof value !== 'object' || value === null)
      return void (text += JSON.stringify(typeof value === 'string' ? value.slice(0, maxChars) : (value ?? null)));
    const isList = Symbol.iterator in value;
    path.push(value);
    text += isList ? '[' : '{';
    let first = true;
    for (const item of isList ? (value as Iterable<unknown>) : Object.keys(value)) {
      if (text.length > maxChars) return;
      text += (first ? '' : ',') + (isList ? '' : `${JSON.stringify(item)}:`);
      first = false;
      write(isList ? item : (value as Record<string, unknown>)[item as string]);
    }
    text += isList ? ']' : '}';
    path.pop();
  };
  write(await this);
  return { text: text.slice(0, maxChars), cut: text.length > maxChars };
}
