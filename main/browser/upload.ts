import type { Effects } from '../../app/core/browser.ts';
import { Failure } from '../../app/core/failure.ts';
import { uploadablePath } from '../../app/core/files.ts';
import { count } from '../../app/core/text.ts';
import { act } from './action.ts';
import type { Drive } from './drive.ts';
import { describeNode } from './frame-tree.ts';
import type { Frame } from './frames.ts';
import { clickOn, PLAIN } from './input.ts';
import { accepted, label, locate, whenReady } from './targets.ts';

const CHOOSER_MS = 2000;

interface FileInput {
  backendNodeId?: number;
  frame?: Frame;
  multiple: boolean;
}

export async function upload(
  drive: Drive,
  selector: string,
  paths: string[],
  folders: [string, ...string[]],
): Promise<Effects> {
  const files = await Promise.all(paths.map((path) => uploadablePath(path, folders)));
  return act(drive, async ({ sent, note }) => {
    const { backendNodeId, frame, multiple } = await reachInput(drive, selector);
    if (files.length > 1 && !multiple)
      throw new Failure('invalid_arguments', `${label(selector)} takes one file. Give one path at a time.`);
    sent();
    await drive.send('DOM.setFileInputFiles', { files, backendNodeId }, frame);
    note(`The page was given ${count(files.length, 'file')}.`);
  });
}

async function reachInput(drive: Drive, selector: string): Promise<FileInput> {
  const { tab } = drive;
  const { target, input } = await whenReady(drive, async () => {
    const target = await locate(drive, selector);
    return {
      target,
      input: accepted(drive, target.frame, selector, await drive.ask(target.frame, 'fileInput', target.id)),
    };
  });
  const { frame } = target;
  if (input)
    return {
      backendNodeId: (await describeNode(drive, { frame, id: input.id })).backendNodeId,
      frame,
      multiple: input.multiple,
    };

  let chooser: FileInput | undefined;
  const onChooser = ({
    backendNodeId,
    frameId,
    mode,
  }: {
    backendNodeId?: number;
    frameId: string;
    mode: string;
  }): void => {
    chooser = { backendNodeId, frame: tab.frames.byId(frameId), multiple: mode === 'selectMultiple' };
    tab.wake();
  };
  tab.cdp.on('Page.fileChooserOpened', onChooser);
  try {
    await clickOn(drive, target, selector, PLAIN, () => undefined);
    await drive.until(() => chooser !== undefined, CHOOSER_MS);
  } finally {
    tab.cdp.off('Page.fileChooserOpened', onChooser);
  }
  if (chooser?.backendNodeId) return chooser;
  throw new Failure(
    'not_editable',
    `${label(selector)} was clicked, but opened no file chooser. Try the selector input[type=file].`,
  );
}
