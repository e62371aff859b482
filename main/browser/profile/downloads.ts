import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, globSync, mkdirSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { DownloadItem } from 'electron';
import { LIMITS } from '#app/contract/limits.ts';
import type { GivenFile } from '#app/interfaces/browser.ts';
import { asFailure, Failure } from '#app/base/failure.ts';
import { unusedFileName } from '#app/files/paths.ts';
import { RateLimit } from '../tab/rate-limit.ts';
import { grantFolder } from '#app/files/session-files.ts';
import type { Download } from '#app/navigation/verdict.ts';
import { ignore } from '#app/base/async.ts';
import { saveCharset } from '#app/formats/declared-charset.ts';
import type { Tab } from '../tab/tab.ts';

/**
 * Chromium does not say why a download failed. With less than this to spare, a full disk is assumed to be the cause.
 */
const SPARE_BYTES = 2 ** 20;
const TOO_BIG = `it is over ${LIMITS.downloadBytes / 2 ** 30} GiB`;

interface StartedDownload {
  download: Download;
  /** The temporary path. The file gets its real name only when it is complete. */
  partialPath: string;
  end(this: void, state: Download['state'], cause?: string): void;
}

/** Shared by a session's own download folder and those of its grants. */
interface SharedState {
  rate: RateLimit;
  items: Set<DownloadItem>;
  onSaved(): void;
}

/** A download that Perch itself is about to request. */
export interface ExpectedDownload {
  url: string;
  name?: string;
  /** The download once it has started, or why it was refused. */
  outcome?: Download | Failure;
}

function refusal(why: string): Failure {
  return new Failure('limit_exceeded', `A download was refused: ${why}.`);
}

/** One download folder: that of a session's local callers, or that of one grant. */
export class Downloads {
  readonly folder: string;
  readonly expected = new Map<Tab, ExpectedDownload>();
  readonly #shared: SharedState;
  readonly #namesInUse = new Set<string>();

  static ofSession(folder: string, onSaved: () => void): Downloads {
    return new Downloads(folder, { rate: new RateLimit(LIMITS.downloadsAMinute, 60_000), items: new Set(), onSaved });
  }

  private constructor(folder: string, shared: SharedState) {
    this.folder = folder;
    this.#shared = shared;
  }

  ofGrant(grantId: string): Downloads {
    return new Downloads(grantFolder(this.folder, grantId), this.#shared);
  }

  /** Returns false to refuse the download. It must stay synchronous, or Electron asks the user where to save. */
  accept(item: DownloadItem, tab: Tab): boolean {
    const waiting = this.expected.get(tab);
    const expected = waiting?.url === item.getURLChain()[0] ? waiting : undefined;
    try {
      if (item.getTotalBytes() > LIMITS.downloadBytes) throw refusal(TOO_BIG);
      const started = this.#start(
        tab,
        withExtensionOf(item.getFilename(), expected?.name),
        tab.traffic.charsetOf(item.getURL()),
      );
      if (expected) expected.outcome = started.download;
      this.#track(item, started);
      return true;
    } catch (error) {
      if (expected) expected.outcome = asFailure(error);
      else tab.notes.add(asFailure(error).message);
      tab.wake();
      return false;
    }
  }

  /**
   * Saves a file that Perch generates. The download is registered first, so that the action that caused it waits for
   * it.
   */
  save(
    tab: Tab,
    name: string,
    make: () => Promise<Uint8Array>,
    charset?: string,
  ): { download: Download; saved: Promise<void> } {
    const { download, partialPath, end } = this.#start(tab, name, charset);
    const saved = make()
      .then(async (bytes) => {
        await writeFile(partialPath, bytes, { mode: 0o600 });
        download.bytes = bytes.length;
        end('completed');
      })
      .catch((error: unknown) => {
        end('interrupted', (error as NodeJS.ErrnoException).code === 'ENOSPC' ? 'the disk is full' : undefined);
        throw error;
      });
    return { download, saved };
  }

  /** Writes files for an upload. A page reads them only when it sends them, so they are kept until the tab closes. */
  async stage(tab: Tab, files: GivenFile[]): Promise<string[]> {
    const folder = this.#newPartialPath();
    const remove = (): void => void rm(folder, { recursive: true, force: true }).catch(ignore);
    tab.setMaxListeners(0).once('closed', remove);
    return Promise.all(
      files.map(async ({ name, text }, index) => {
        await mkdir(join(folder, String(index)), { recursive: true, mode: 0o700 });
        await writeFile(join(folder, String(index), name), text, { mode: 0o600 });
        return join(folder, String(index), name);
      }),
    );
  }

  cancelAll(): void {
    for (const item of this.#shared.items) item.cancel();
  }

  /** Cannot clash with a download, whose name never starts with a dot. */
  #newPartialPath(): string {
    return join(this.folder, `.${randomUUID()}.part`);
  }

  #start(tab: Tab, suggestedName: string, charset?: string): StartedDownload {
    if (!this.#shared.rate.take()) throw refusal(`a session takes at most ${LIMITS.downloadsAMinute} a minute`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const name = unusedFileName(
      suggestedName,
      (each) => this.#namesInUse.has(each.toLowerCase()) || existsSync(join(this.folder, each)),
    );
    const [path, partialPath] = [join(this.folder, name), this.#newPartialPath()];
    const download: Download = { ...(!tab.partition.remote && { path }), name, bytes: 0, state: 'progressing' };
    this.#namesInUse.add(name.toLowerCase());
    const end: StartedDownload['end'] = (state, cause) => {
      this.#namesInUse.delete(name.toLowerCase());
      Object.assign(download, { state }, cause && { cause });
      try {
        if (state === 'completed') {
          renameSync(partialPath, path);
          if (charset) saveCharset(path, charset);
          quarantine(path);
          this.#shared.onSaved();
        } else rmSync(partialPath, { force: true });
      } catch {
        Object.assign(download, { state: 'interrupted', cause: 'its folder is not writable' });
      }
      tab.wake();
    };
    tab.noteDownload(download);
    return { download, partialPath, end };
  }

  #track(item: DownloadItem, { download, partialPath, end }: StartedDownload): void {
    /** Set once Chromium or Perch has abandoned the download. Cancelling it then removes the partial file. */
    let abandoned: { state: Download['state']; cause?: string } | undefined;
    const interrupted = (): typeof abandoned => ({
      state: 'interrupted',
      ...(this.#lacksRoomFor(item) && { cause: 'the disk is full' }),
    });
    item.setSavePath(partialPath);
    this.#shared.items.add(item);
    item.on('updated', (_event, state) => {
      download.bytes = item.getReceivedBytes();
      if (abandoned) return;
      if (state === 'interrupted') abandoned = interrupted();
      else if (download.bytes > LIMITS.downloadBytes) abandoned = { state: 'cancelled', cause: TOO_BIG };
      if (abandoned) setImmediate(() => item.cancel());
    });
    item.once('done', (_event, state) => {
      this.#shared.items.delete(item);
      download.bytes = item.getReceivedBytes();
      if (state === 'interrupted') abandoned ??= interrupted();
      end(abandoned?.state ?? state, abandoned?.cause);
    });
  }

  #lacksRoomFor(item: DownloadItem): boolean {
    if (!existsSync(this.folder)) return false;
    const { bavail, bsize } = statfsSync(this.folder);
    return bavail * bsize < Math.max(item.getTotalBytes(), item.getReceivedBytes()) + SPARE_BYTES;
  }
}

/** The chosen name, with the original's extension added if it has none. */
export function withExtensionOf(original: string, chosen: string | undefined): string {
  if (!chosen) return original;
  return /\.[a-z][a-z\d]{0,7}$|\.7z$/i.test(chosen) ? chosen : chosen + extname(original);
}

/** Removes the partial files that a crash left, in every session's folder. */
export function removeUnfinishedDownloads(root: string): void {
  for (const path of globSync(['*/.*.part', '*/*/.*.part'], { cwd: root }))
    rm(join(root, path), { recursive: true, force: true }).catch(ignore);
}

/** Has Gatekeeper check the file before it is first opened, as it does for any browser's download. */
function quarantine(path: string): void {
  if (process.platform !== 'darwin') return;
  const mark = `0081;${Math.floor(Date.now() / 1000).toString(16)};Perch;`;
  execFile('/usr/bin/xattr', ['-w', 'com.apple.quarantine', mark, path], ignore);
}
