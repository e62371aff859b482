import type { BridgeEntry } from '#app/contract/ai-apps.ts';
import type { Home } from '#app/files/home.ts';
import { checkApp, runSelfTest } from './app-checks.ts';
import { checkAiApps, checkBridge } from './client-checks.ts';
import { runCheck, type Finding } from './findings.ts';

/** Checks each link from the app to the AI apps. Checks that need the app are skipped if it does not answer. */
export async function* examine(home: Home, entry: BridgeEntry, selfTest: boolean): AsyncGenerator<Finding> {
  const app = await runCheck('App', () => checkApp(home));
  const appAnswers = app.length > 1;
  yield* app;
  if (appAnswers) yield* await runCheck('Bridge', () => checkBridge(entry));
  yield* await runCheck('AI apps', () => checkAiApps(entry));
  if (appAnswers && selfTest) yield* await runCheck('Self-test', runSelfTest);
}
