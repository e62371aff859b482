/** `web_upload`: gives files to a file input, a file chooser or a drop area. */
import { basename } from 'node:path';
import type { Protocol } from 'devtools-protocol';
import type { Upload } from '#app/interfaces/browser.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import { Failure } from '#app/base/failure.ts';
import { uploadablePath } from '#app/files/paths.ts';
import { findDownload, isBareName } from '#app/files/session-files.ts';
import { count } from '#app/base/text.ts';
import type { Downloads } from '../profile/downloads.ts';
import { aim, type Aimed } from '../reading/aiming.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import { askOrFail, selectorLabel, locate } from '../reading/targets.ts';
import { describeNode } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';
import type { Target } from '../tab/refs.ts';
import { act, type ActionContext } from './action.ts';
import type { Commit } from './input.ts';
import { clickWhenReady } from './pointing.ts';

const CHOOSER_MS = 2000;
const COPY_OPERATION = 1;

interface FileInput {
  backendNodeId?: number;
  frame?: Frame;
  multiple: boolean;
}

interface Delivery {
  target: Target;
  selector: string;
  files: string[];
}

export async function upload(
  call: PageCall,
  request: Upload,
  downloads: Downloads,
  uploadFolders: string[],
): Promise<Effects> {
  const { selector, paths, given } = request;
  const { remote } = call.tab.partition;
  const pathOf = (typed: string): Promise<string> =>
    remote || isBareName(typed)
      ? findDownload(downloads.folder, typed, remote)
      : uploadablePath(typed, [downloads.folder, ...uploadFolders]);
  const files = await Promise.all(paths.map(pathOf));
  if (given.length > 0) files.push(...(await downloads.stage(call.tab, given)));
  return act(call, {
    async ready() {
      const target = await locate(call, selector);
      const { frame, id } = target;
      const field = await askOrFail(call, frame, selector, 'fileInput', id);
      if (field) {
        const { backendNodeId } = await describeNode(call, { frame, id: field.id });
        return { target, field: { backendNodeId, frame, multiple: field.multiple } };
      }
      const way = await askOrFail(call, frame, selector, 'expectFiles', id);
      return { target, way, aimed: await aim(call, target, selector, 'press') };
    },
    describe: ({ target }) => ({
      did: 'Uploaded to',
      target,
      values: files.map((path) => basename(path)),
      uploads: true,
      asks: {
        verbPhrase: 'upload to',
        facts: files.map((value) => ({ name: 'File', value: basename(value) })),
        always: '',
      },
    }),
    mustFinish: true,
    async send({ target, field, way, aimed }, context) {
      const delivery = { target, selector, files };
      if (field) return setFiles(field, delivery, context);
      // A page does not say whether it takes a drop or a click, so try the likelier first.
      if (way === 'drop-or-click' && (await drop(aimed, delivery, context))) return undefined;
      const chooser = await openChooser(delivery, context);
      if (chooser) return setFiles(chooser, delivery, context);
      const dropsToo = way === 'click-or-drop' && !target.frame.gone;
      if (dropsToo && (await drop(await aim(call, target, selector, 'press'), delivery, context))) return undefined;
      throw new Failure(
        'not_editable',
        `${selectorLabel(selector)} opened no file chooser${way === 'click' ? '' : ', and the page did not take a drop on it'}. Nothing was uploaded. Try the selector input[type=file].`,
      );
    },
  });
}

async function setFiles(
  { backendNodeId, frame, multiple }: FileInput,
  { selector, files }: Delivery,
  { input, note }: ActionContext,
): Promise<Commit> {
  const described = backendNodeId && (await input.call.send('DOM.describeNode', { backendNodeId }, frame));
  if (!described || described.node.attributes?.includes('webkitdirectory'))
    throw new Failure(
      'not_editable',
      `${selectorLabel(selector)} asks for a folder, which Perch cannot give. Ask the user, with web_show.`,
    );
  if (files.length > 1 && !multiple)
    throw new Failure('invalid_arguments', `${selectorLabel(selector)} takes one file. Give one at a time.`);
  return input.commit(
    undefined,
    () => input.send('DOM.setFileInputFiles', { files, backendNodeId }, frame),
    (given) => given.then(() => note(`The page was given ${count(files.length, 'file')}.`)),
  );
}

async function openChooser({ target, selector }: Delivery, { input }: ActionContext): Promise<FileInput | undefined> {
  const { call } = input;
  const { tab } = call;
  let chooser: FileInput | undefined;
  const onChooser = ({ backendNodeId, frameId, mode }: Protocol.Page.FileChooserOpenedEvent): void => {
    chooser = { backendNodeId, frame: tab.frames.byId(frameId), multiple: mode === 'selectMultiple' };
    tab.wake();
  };
  tab.cdp.on('Page.fileChooserOpened', onChooser);
  try {
    await clickWhenReady(input, target, selector);
    await call.until(() => chooser !== undefined, CHOOSER_MS);
  } finally {
    tab.cdp.off('Page.fileChooserOpened', onChooser);
  }
  return chooser;
}

/** Returns false if the page did not take the files. */
async function drop(
  { point, receiver }: Aimed,
  { files }: Delivery,
  { input, note, waitForEffects }: ActionContext,
): Promise<boolean> {
  const { call } = input;
  const send = (type: 'dragEnter' | 'dragOver' | 'drop'): Promise<void> =>
    input.send('Input.dispatchDragEvent', {
      type,
      ...point,
      data: { items: [], files, dragOperationsMask: COPY_OPERATION },
    });
  await send('dragEnter');
  // The page may react by showing the real drop area on top of the target.
  await waitForEffects();
  await send('dragOver');
  await send('dragOver');
  const writesBefore = input.action.writes.length;
  await send('drop');
  // If the page is navigating away or gone, it can only be because it took the files.
  const wasRead = (await askUnlessLeaving(call, receiver.frame, 'tookDrop')) ?? true;
  if (!wasRead) await waitForEffects();
  // If the drop caused a write, the files must not be sent a second way.
  const taken = wasRead || input.action.writes.length > writesBefore;
  if (taken) note(`${count(files.length, 'file')} dropped, and taken by the page.`);
  input.hasCommitted = taken;
  return taken;
}
