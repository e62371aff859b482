/** Records an upload. Perch shows the file chooser itself, since that is the only way to learn the files' paths. */
import { dirname } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import { uploadablePath } from '#app/files/paths.ts';
import { ignore } from '#app/base/async.ts';
import { Input } from '../actions/input.ts';
import { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';
import { GAPS, NO_CALL } from './calls.ts';
import type { Recording } from './recording.ts';

const SET_FILES_MS = 10_000;

export interface FileSource {
  choose(multiple: boolean): Promise<string[]>;
  /** The folders that a replay may upload from. */
  folders(): [string, ...string[]];
}

export async function recordUpload(
  recording: Recording,
  tab: Tab,
  { backendNodeId, frameId, mode }: Protocol.Page.FileChooserOpenedEvent,
  source: FileSource,
): Promise<void> {
  const opener = recording.latest;
  const { subject, element, call, userInput } = opener?.input ?? {};
  const isByControl = opener && call && subject && userInput?.did === 'click';
  if (isByControl) recording.withdraw(opener);
  const paths = backendNodeId === undefined ? [] : await source.choose(mode === 'selectMultiple');
  if (backendNodeId !== undefined && (paths.length === 0 || tab.closed)) return;

  const isAllowed = await Promise.all(paths.map((path) => uploadablePath(path, source.folders()).catch(ignore)));
  const outside = paths.find((_, index) => !isAllowed[index]);
  const watch =
    isByControl && paths.length > 0
      ? recording.add(
          { tool: 'web_upload', kind: 'commits', input: { selector: call.input.selector, paths } },
          { subject, element, folder: outside && dirname(outside) },
          { targets: call.targets },
        )
      : recording.add(NO_CALL, { unsupported: GAPS.chooser });
  using own = new PageCall(tab, { signal: AbortSignal.timeout(SET_FILES_MS) });
  try {
    if (paths.length > 0)
      await new Input(own, watch.action).send(
        'DOM.setFileInputFiles',
        { files: paths, backendNodeId },
        tab.frames.byId(frameId),
      );
  } finally {
    watch.follow();
  }
}
