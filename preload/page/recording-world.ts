/** Added to the isolated world only in a tab where the person is recording a job. */
import type { RecorderApi } from '#app/contract/page-recording.ts';
import { watchHovers } from './recording/hovers.ts';
import { watchKeys } from './recording/keys.ts';
import { markingApi, watchMarking } from './recording/marking.ts';
import { watchPointer } from './recording/pointer.ts';
import { watchSelects } from './recording/selects.ts';
import { watchTyping } from './recording/typing.ts';

const world = globalThis as { perch?: object; recorder?: RecorderApi };

if (world.perch && !world.recorder) {
  world.recorder = markingApi;
  // Must come first, since it stops events from reaching the other listeners.
  watchMarking();
  watchHovers();
  watchPointer();
  watchKeys();
  watchTyping();
  watchSelects();
}
