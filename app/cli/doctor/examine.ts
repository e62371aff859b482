import type { BridgeEntry } from '#app/contract/ai-apps.ts';
import type { Home } from '#app/files/home.ts';
import { checkApp, runSelfTest } from './app-checks.ts';
import { checkAiApps, checkBridge } from './client-checks.ts';
import { attempt, type Finding } from './findings.ts';

/** Checks the chain from the app to each AI app. What depends on a broken link is left out. */
export async function* examine(home: Home, entry: BridgeEntry, selfTest: boolean): AsyncGenerator<Finding> {
  const app = await attempt('App', () => checkApp(home));
  const appAnswers = app.length > 1;
  yield* app;
  if (appAnswers) yield* await attempt('Bridge', () => checkBridge(entry));
  yield* await attempt('AI apps', () => checkAiApps(entry));
  if (appAnswers && selfTest) yield* await attempt('Self-test', runSelfTest);
}
