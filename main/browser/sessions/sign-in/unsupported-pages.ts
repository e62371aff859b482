/** Detects sign-in pages that cannot work in Perch's own window. */
import { inEachFrame, mainFrame } from '#main/browser/tab/frame-tree.ts';
import type { PageCall } from '#main/browser/tab/page-call.ts';

const REFUSAL_WORDS = [
  'browser or app may not be secure',
  'disallowed_useragent',
  'embedded browser',
  'embedded web view',
  'embedded webview',
];
const PASSKEY_WORDS = ['use your passkey', 'using your passkey', 'use your security key'];

async function says(call: PageCall, phrases: string[]): Promise<boolean> {
  return (await Promise.all(phrases.map((words) => call.ask(mainFrame(call), 'hasText', words, null)))).includes(true);
}

export function refusesThisBrowser(call: PageCall): Promise<boolean> {
  return says(call, REFUSAL_WORDS);
}

export async function wantsPasskey(call: PageCall): Promise<boolean> {
  const asked = await inEachFrame(call, (frame) => call.ask(frame, 'askedForPasskey'));
  return asked.some(({ answer }) => answer) || says(call, PASSKEY_WORDS);
}
