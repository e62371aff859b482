/**
 * Replaces the File System Access pickers, which would open native dialogs, and detects whether a drop was accepted.
 */
import { answer, listen } from '../dom/channel.ts';
import { replaceBuiltIn } from './replace-built-in.ts';

interface PickerOptions {
  suggestedName?: string;
  multiple?: boolean;
  types?: { accept?: Record<string, string | string[]> }[];
}

interface Pickers {
  showSaveFilePicker?(options?: PickerOptions): unknown;
  showOpenFilePicker?(options?: PickerOptions): unknown;
}

type Chunk = BlobPart | { type: 'write' | 'seek' | 'truncate'; data?: BlobPart; position?: number; size?: number };

/** Chromium may still be reading a blob after its download has been announced. */
const KEEP_BLOB_MS = 60_000;

function download(file: File): void {
  // With the real type, Chromium would append that type's extension to the name.
  const href = URL.createObjectURL(new Blob([file], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
}

function writableOver(start: Blob, onClose: (content: Blob) => void): WritableStream<Chunk> {
  let parts = [start];
  let [size, position] = [start.size, 0];
  const padded = (to: number): Blob => new Blob([...parts, new Uint8Array(Math.max(0, to - size))]);
  const write = (chunk: Chunk): void => {
    const isData = typeof chunk !== 'object' || chunk instanceof Blob || !('type' in chunk);
    const step = isData ? ({ type: 'write', data: chunk } as Exclude<Chunk, BlobPart>) : chunk;
    position = step.position ?? position;
    if (step.type === 'truncate') {
      parts = [padded(step.size ?? 0).slice(0, step.size)];
      size = step.size ?? 0;
      position = Math.min(position, size);
    } else if (step.type === 'write') {
      const data = new Blob([step.data ?? '']);
      if (position === size) parts.push(data);
      else parts = [padded(position).slice(0, position), data, padded(position).slice(position + data.size)];
      position += data.size;
      size = Math.max(size, position);
    }
  };
  const stream = new WritableStream<Chunk>({ write, close: () => onClose(new Blob(parts)) });
  const send = async (chunk: Chunk): Promise<void> => {
    const writer = stream.getWriter();
    const written = writer.write(chunk);
    writer.releaseLock();
    return written;
  };
  return Object.assign(stream, {
    write: send,
    seek: (to: number) => send({ type: 'seek', position: to }),
    truncate: (to: number) => send({ type: 'truncate', size: to }),
  });
}

/** An in-memory file handle. Each completed write becomes a new download, so no file on disk is ever changed. */
function handleOf(first: File): FileSystemFileHandle {
  let file = first;
  const members = {
    kind: 'file',
    name: file.name,
    getFile: async () => file,
    createWritable: async (options?: FileSystemCreateWritableOptions) =>
      writableOver(options?.keepExistingData ? file : new Blob(), (content) =>
        download((file = new File([content], file.name))),
      ),
    queryPermission: async () => 'granted',
    requestPermission: async () => 'granted',
    isSameEntry: async (other: unknown) => other === handle,
  };
  const handle = Object.create(
    FileSystemFileHandle.prototype,
    Object.getOwnPropertyDescriptors(members),
  ) as FileSystemFileHandle;
  return handle;
}

function extensionsOf({ types = [] }: PickerOptions): string[] {
  return types.flatMap(({ accept = {} }) => Object.values(accept).flat());
}

export function hookFilePickers(): void {
  const pickers = window as Pickers;
  replaceBuiltIn(pickers, 'showSaveFilePicker', async ([options = {}]) => {
    const name = options.suggestedName || 'download';
    return handleOf(new File([], name.includes('.') ? name : name + (extensionsOf(options)[0] ?? '')));
  });
  /** Kept here so that it is not garbage-collected while its chooser is open. */
  let input: HTMLInputElement;
  replaceBuiltIn(
    pickers,
    'showOpenFilePicker',
    ([options = {}]) =>
      new Promise((resolve, reject) => {
        input = Object.assign(document.createElement('input'), {
          type: 'file',
          multiple: !!options.multiple,
          accept: extensionsOf(options).join(),
        });
        input.onchange = ({ target }) => resolve(Array.from((target as HTMLInputElement).files ?? [], handleOf));
        input.oncancel = () => reject(new DOMException('The user aborted a request.', 'AbortError'));
        input.showPicker();
      }),
  );
  // A real handle would need a permission, which is never granted.
  replaceBuiltIn(
    DataTransferItem.prototype as DataTransferItem & { getAsFileSystemHandle?(): unknown },
    'getAsFileSystemHandle',
    async (_none, item) => {
      const file = item.getAsFile();
      return file && handleOf(file);
    },
  );
}

/**
 * A drop counts as accepted if the page reads its files. Many pages cancel every drop just to stop the browser opening
 * it.
 */
export function watchDrops(): void {
  let taken = false;
  let drop: Event | undefined;
  listen('drop', (event) => (drop = event));
  for (const name of ['files', 'items']) {
    const property = Object.getOwnPropertyDescriptor(DataTransfer.prototype, name) as { get(): unknown };
    replaceBuiltIn(property, 'get', (_none, _self, builtIn) => {
      taken ||= drop !== undefined && drop.eventPhase !== Event.NONE;
      return builtIn();
    });
    Object.defineProperty(DataTransfer.prototype, name, property);
  }
  answer('took-drop', () => {
    const was = taken;
    taken = false;
    return was ? 'yes' : null;
  });
}
