import { randomUUID } from 'node:crypto';
import type { RecordedRecipe } from '#app/contract/recording.ts';
import { parseAddress } from '#app/addresses/url.ts';
import { newScope } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { parseName, parseSessionName } from '#app/settings/session-name.ts';
import type { Recipes } from '#app/recipes/recipes.ts';
import type { SettingsStore } from '#app/settings/settings-store.ts';
import { Recording } from '../browser/recording/recording.ts';
import { PERSON, SHOWABLE } from '../browser/sessions/request-hand-over.ts';
import { HandOver } from '../browser/sessions/hand-over.ts';
import type { Session } from '../browser/sessions/session.ts';
import type { Sessions } from '../browser/sessions/sessions.ts';
import { Recorder } from './recorder.ts';

const FIRST_PAGE_MS = 20_000;

function requireNoHandOver(session: Session): void {
  if (!session.handOver) return;
  session.handOver.raise();
  throw new Failure('person_has_control', `Session "${session.name}" has a window open already. Finish there first.`);
}

/** Opens the recorder's window, and settles when the person has saved a recipe or discarded the recording. */
export async function recordRecipe(
  request: { session: string; url: string; name?: string },
  { sessions, ...parts }: { sessions: Sessions; recipes: Recipes; settings: SettingsStore },
): Promise<RecordedRecipe> {
  const [sessionName, url] = [parseSessionName(request.session), parseAddress(request.url)];
  const name = request.name === undefined ? '' : parseName(request.name, 'recipe');
  const session = sessions.find(sessionName) ?? sessions.create(sessionName);
  requireNoHandOver(session);
  // A new caller gets a fresh tab: no app has run a script in it, and none can inherit it afterwards.
  const caller = { ...PERSON, id: randomUUID() };
  const tabSet = session.newTabSet(caller);
  try {
    const tab = tabSet.open();
    const { error, message = '' } = await sessions
      .callerSession(newScope(caller, session.name, AbortSignal.timeout(2 * FIRST_PAGE_MS), () => true))
      .withPage({}, (page) => page.navigate(url, FIRST_PAGE_MS));
    if (error && !SHOWABLE.has(error)) throw new Failure(error, message);
    requireNoHandOver(session);
    const recorder = Promise.withResolvers<Recorder>();
    // The hand-over keeps every app from reading or acting in the session during the recording.
    new HandOver({
      session,
      tab,
      kind: 'take-over',
      signsIn: false,
      present(handOver) {
        const shown = new Recorder({ ...parts, recording: new Recording(tab, url), handOver, session, name });
        recorder.resolve(shown);
        return shown;
      },
      changed: () => sessions.changed(),
    });
    const { outcome } = await recorder.promise;
    return await outcome;
  } finally {
    for (const tab of Array.from(tabSet.tabs)) tab.close('by the user');
    session.removeTabSet(caller.id);
  }
}
