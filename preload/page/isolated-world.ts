/** Perch's script in each frame of a site. The site's own scripts can neither see nor change it. */
import { watchDocument } from './dom/mutations.ts';
import { actingApi, startActing } from './input/api.ts';
import { answer } from './dom/channel.ts';
import { secretsApi, watchSecrets } from './tree/secrets.ts';
import { loadingApi, startLoading } from './loading/api.ts';
import { handles, readingApi, startReading } from './reading-api.ts';
import { startTransfers, transferApi } from './transfer/api.ts';
import { relaySocketMessages, socketsApi } from './sockets-api.ts';
import { recipesApi } from './recipes-api.ts';
import { recordingKit } from './recording-kit.ts';

const world = globalThis as { perch?: { recordingKit: object; watchDocument(): void } };

// A frame's first real document reuses the window of the initial empty one, where this script has already run.
if (!world.perch) {
  world.perch = {
    ...loadingApi,
    ...readingApi,
    ...actingApi,
    ...secretsApi,
    ...transferApi,
    ...recipesApi,
    ...socketsApi,
    ...handles,
    recordingKit,
    watchDocument,
  };
  watchSecrets();
  startReading();
  startActing();
  startLoading();
  startTransfers();
  relaySocketMessages();
  answer('prompt', (detail) => prompt(...(JSON.parse(detail) as [string, string])));
}
world.perch.watchDocument();
