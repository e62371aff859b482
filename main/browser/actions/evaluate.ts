/** `web_eval`: runs the caller's script in the page, and returns its value as JSON. */
import type { Protocol } from 'devtools-protocol';
import { LIMITS } from '#app/contract/limits.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { NOTHING_CHANGED } from '../reading/describe-changes.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { abortable, ignore, within } from '#app/base/async.ts';
import { act } from './action.ts';
import { SCRIPT_GROUP } from './input.ts';
import { PageCall, unlessGone } from '../tab/page-call.ts';
import { describeException } from '../tab/traffic.ts';

export async function evaluate(call: PageCall, js: string): Promise<Effects & { value: unknown }> {
  let value: unknown = null;
  const { changes, ...effects } = await act(call, {
    ready: () => expressionOf(call, js),
    describe: () => ({
      did: 'Ran a script',
      asks: { verbPhrase: 'run a script', facts: [{ name: 'Script', value: js }] },
    }),
    send: async (expression, { input, note }) =>
      input.script(expression, async (reply) => {
        const json = await scriptResult(
          call,
          'The script',
          reply.then((first) => valueOf(call, js, first)),
        );
        if (!json) return note('The page left before the value could be read.');
        value = json.cut ? json.text : JSON.parse(json.text);
        if (json.cut) note(`The value was cut to ${LIMITS.answerChars} characters. Return a part of it.`);
      }),
  });
  return { value, ...effects, ...(changes !== NOTHING_CHANGED && { changes }) };
}

/** Waits for a running script, up to the time limit. Returns `undefined` if the page navigated away first. */
export async function scriptResult<Result>(
  call: PageCall,
  what: string,
  running: Promise<Result>,
): Promise<Result | undefined> {
  const ending = running.catch(unlessGone).then((result) => ({ result }));
  try {
    const ended = await call.retryAfterApproval(() => within(LIMITS.scriptMs, abortable(ending, call.signal)));
    if (ended) return ended.result;
    const wasStopped = await call.tab.stopFrozenScript(200);
    throw new Failure(
      'timeout',
      `${what} ${wasStopped ? 'was still running, and was stopped,' : 'was still waiting on a promise'} after ${LIMITS.scriptMs / 1000} s. Look at the page before you try again.`,
    );
  } finally {
    ending.catch(ignore);
    call.tab.cdp.send('Runtime.releaseObjectGroup', { objectGroup: SCRIPT_GROUP }).catch(ignore);
  }
}

/**
 * Decides how to wrap the script before any of it runs, since a second try could repeat the first one's side effects.
 */
async function expressionOf(call: PageCall, js: string): Promise<string> {
  // An anonymous function is a syntax error as a statement.
  if (/^\s*(async\s+)?function\s*\(/.test(js)) return `(${withoutSemicolon(js)}\n)`;
  if (!/\breturn\b/.test(js)) return js;
  // In a block after a `throw`, the script is compiled, but neither runs nor declares anything.
  const trial = { expression: `throw 0; { ${js}\n}`, replMode: true, throwOnSideEffect: true };
  const { exceptionDetails } = await call.send('Runtime.evaluate', trial);
  const returnsAtTop = exceptionDetails && describeException(exceptionDetails).includes('Illegal return');
  return returnsAtTop ? `(async () => {${js}\n})()` : js;
}

function withoutSemicolon(js: string): string {
  return js.trim().replace(/;+$/, '');
}

async function valueOf(
  call: PageCall,
  js: string,
  first: Protocol.Runtime.EvaluateResponse,
): Promise<{ text: string; cut: boolean }> {
  const checked = ({ result, exceptionDetails }: Protocol.Runtime.EvaluateResponse): Protocol.Runtime.RemoteObject => {
    if (exceptionDetails)
      throw new Failure('eval_error', `The script threw ${quote(describeException(exceptionDetails), 500)}.`);
    return result;
  };
  // Not the call's own signal: a held write aborts that while the script keeps running.
  using uninterrupted = new PageCall(call.tab, { signal: call.scope.signal });
  let reply = first;
  if (isOnlyAFunction(withoutSemicolon(js), checked(reply))) {
    const functionDeclaration = 'function () { return (0, this)(); }';
    reply = await uninterrupted.send('Runtime.callFunctionOn', {
      objectId: reply.result.objectId,
      functionDeclaration,
      awaitPromise: true,
      objectGroup: SCRIPT_GROUP,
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
  const json = checked(await uninterrupted.send('Runtime.callFunctionOn', request)).value as {
    text: unknown;
    cut: unknown;
  };
  try {
    const text = String(json.text).slice(0, LIMITS.answerChars);
    if (!json.cut) JSON.parse(text);
    return { text, cut: json.cut === true };
  } catch (error) {
    throw new Failure('eval_error', `The value could not be read: ${quote(messageOf(error))}. Return plain data.`);
  }
}

/**
 * Whether the script is just a function expression, and so is meant to be called. One that assigns a function is not.
 */
function isOnlyAFunction(js: string, { type, description = '' }: Protocol.Runtime.RemoteObject): boolean {
  if (type !== 'function' || !js.includes(description) || /^class\b/.test(description)) return false;
  return /^[\s();]*$/.test(js.replace(description, '').replace(/\/\/.*|\/\*[^]*?\*\//g, ''));
}

/** Runs in the page, so it must be self-contained. It stops at the size limit, and marks cycles. */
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
