import type { Protocol } from 'devtools-protocol';
import type { Effects } from '../../../app/core/page-actor.ts';
import { Failure } from '../../../app/core/failure.ts';
import { uploadablePath } from '../../../app/core/files.ts';
import { count } from '../../../app/core/text.ts';
import { act } from './action.ts';
import type { PageCall } from '../tab/page-call.ts';
import { describeNode } from '../tab/frame-tree.ts';
import type { Frame } from '../tab/frames.ts';
import type { Target } from '../tab/refs.ts';
import type { Input } from './input.ts';
import { clickWhenReady } from './pointing.ts';
import { accepted, label, locate } from '../reading/targets.ts';

const CHOOSER_MS = 2000;

interface FileInput {
  backendNodeId?: number;
  frame?: Frame;
  multiple: boolean;
}

export async function upload(
  call: PageCall,
  selector: string,
  paths: string[],
  folders: [string, ...string[]],
): Promise<Effects> {
  const files = await Promise.all(paths.map((path) => uploadablePath(path, folders)));
  return act(call, {
    async ready() {
      const target = await locate(call, selector);
      const { frame } = target;
      const field = accepted(call, frame, selector, await call.ask(frame, 'fileInput', target.id));
      const node = field && (await describeNode(call, { frame, id: field.id }));
      return { target, field: field && { backendNodeId: node?.backendNodeId, frame, multiple: field.multiple } };
    },
    async send({ target, field }, { input, note }) {
      input.delivered = false;
      const { backendNodeId, frame, multiple } = field ?? (await openChooser(input, target, selector));
      if (files.length > 1 && !multiple)
        throw new Failure('invalid_arguments', `${label(selector)} takes one file. Give one path at a time.`);
      input.delivered = true;
      await input.send('DOM.setFileInputFiles', { files, backendNodeId }, frame);
      note(`The page was given ${count(files.length, 'file')}.`);
    },
  });
}

async function openChooser(input: Input, target: Target, selector: string): Promise<FileInput> {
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
  if (chooser?.backendNodeId) return chooser;
  throw new Failure(
    'not_editable',
    `${label(selector)} was clicked, but opened no file chooser. Try the selector input[type=file].`,
  );
}
