import { randomUUID } from 'node:crypto';
import type { RecordedRecipe } from '#app/contract/recording.ts';
import { parseAddress } from '#app/addresses/url.ts';
import { newScope } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { parseName, parseSessionName } from '#app/settings/session-name.ts';
import type { Recipes } from '#app/recipes/recipes.ts';
import type { SettingsStore } from '#app/settings/settings-store.ts';
import { Recording } from '../browser/recording/recording.ts';
import { PERSON, SHOWABLE } from '../browser/sessions/caller-session.ts';
import { HandOver } from '../browser/sessions/hand-over.ts';
import type { Session } from '../browser/sessions/session.ts';
import type { Sessions } from '../browser/sessions/sessions.ts';
import { Recorder } from './recorder.ts';

const FIRST_PAGE_MS = 20_000;

function requireFree(session: Session): void {
  if (!session.handOver) return;
  session.handOver.raise();
  throw new Failure('person_has_control', `Session "${session.name}" has a window open already. Finish there first.`);
}

/** Opens the recorder's window, and ends when the person has saved a recipe there or given up. */
export async function recordRecipe(
  request: { session: string; url: string; name?: string },
  { sessions, ...parts }: { sessions: Sessions; recipes: Recipes; settings: SettingsStore },
): Promise<RecordedRecipe> {
  const [sessionName, url] = [parseSessionName(request.session), parseAddress(request.url)];
  const name = request.name === undefined ? '' : parseName(request.name, 'recipe');
  const session = sessions.find(sessionName) ?? sessions.create(sessionName);
  requireFree(session);
  // A tab of the person's own, which no app has run a script in, and none takes over afterwards.
  const caller = { ...PERSON, id: randomUUID() };
  const own = session.newTabSet(caller);
  try {
    const tab = own.open();
    const { error, message = '' } = await sessions
      .callerSession(newScope(caller, session.name, AbortSignal.timeout(2 * FIRST_PAGE_MS), () => true))
      .withPage({}, (page) => page.navigate(url, FIRST_PAGE_MS));
    if (error && !SHOWABLE.has(error)) throw new Failure(error, message);
    requireFree(session);
    const recorder = Promise.withResolvers<Recorder>();
    // As for any hand-over, no caller reads or acts in the session meanwhile.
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
    return await (
      await recorder.promise
    ).outcome;
  } finally {
    for (const tab of Array.from(own.tabs)) tab.close('by the user');
    session.forget(caller.id);
  }
}
