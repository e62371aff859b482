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
import { keepCharset } from '#app/formats/declared-charset.ts';
import type { Tab } from '../tab/tab.ts';

/** Chromium does not say why it gave a file up, so a disk with less to spare than this is taken to be the cause. */
const SPARE_BYTES = 2 ** 20;
const TOO_BIG = `it is over ${LIMITS.downloadBytes / 2 ** 30} GiB`;

interface Started {
  download: Download;
  /** Where it is written. Only a whole file gets its name. */
  unfinished: string;
  end(this: void, state: Download['state'], cause?: string): void;
}

/** What the session's own folder and those of its grants have in common. */
interface Shared {
  rate: RateLimit;
  items: Set<DownloadItem>;
  onSaved(): void;
}

/** A download that Perch itself is about to ask for. */
export interface Expected {
  url: string;
  name?: string;
  /** Its download, or why that was refused. */
  outcome?: Download | Failure;
}

function refusal(why: string): Failure {
  return new Failure('limit_exceeded', `A download was refused: ${why}.`);
}

/** The folder that takes what a session's local callers download, or what one grant does. */
export class Downloads {
  readonly folder: string;
  readonly expected = new Map<Tab, Expected>();
  readonly #shared: Shared;
  readonly #namesInUse = new Set<string>();

  static ofSession(folder: string, onSaved: () => void): Downloads {
    return new Downloads(folder, { rate: new RateLimit(LIMITS.downloadsAMinute, 60_000), items: new Set(), onSaved });
  }

  private constructor(folder: string, shared: Shared) {
    this.folder = folder;
    this.#shared = shared;
  }

  ofGrant(grantId: string): Downloads {
    return new Downloads(grantFolder(this.folder, grantId), this.#shared);
  }

  /** Must set the path before it returns, or Electron asks the person where to save. False refuses the download. */
  accept(item: DownloadItem, tab: Tab): boolean {
    const waiting = this.expected.get(tab);
    const expected = waiting?.url === item.getURLChain()[0] ? waiting : undefined;
    try {
      if (item.getTotalBytes() > LIMITS.downloadBytes) throw refusal(TOO_BIG);
      const started = this.#start(
        tab,
        withEndingOf(item.getFilename(), expected?.name),
        tab.traffic.charsetOf(item.getURL()),
      );
      if (expected) expected.outcome = started.download;
      this.#follow(item, started);
      return true;
    } catch (error) {
      if (expected) expected.outcome = asFailure(error);
      else tab.news.tell(asFailure(error).message);
      tab.wake();
      return false;
    }
  }

  /** Saves what Perch makes itself. It is announced at once, so that the action that caused it waits for it. */
  save(
    tab: Tab,
    name: string,
    make: () => Promise<Uint8Array>,
    charset?: string,
  ): { download: Download; saved: Promise<void> } {
    const { download, unfinished, end } = this.#start(tab, name, charset);
    const saved = make()
      .then(async (bytes) => {
        await writeFile(unfinished, bytes, { mode: 0o600 });
        download.bytes = bytes.length;
        end('completed');
      })
      .catch((error: unknown) => {
        end('interrupted', (error as NodeJS.ErrnoException).code === 'ENOSPC' ? 'the disk is full' : undefined);
        throw error;
      });
    return { download, saved };
  }

  /** A page reads an uploaded file only as it sends it, so each is kept for as long as the tab is open. */
  async stage(tab: Tab, files: GivenFile[]): Promise<string[]> {
    const folder = this.#unfinishedPath();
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

  /** No download's own name starts with a dot. */
  #unfinishedPath(): string {
    return join(this.folder, `.${randomUUID()}.part`);
  }

  #start(tab: Tab, suggestedName: string, charset?: string): Started {
    if (!this.#shared.rate.take()) throw refusal(`a session takes at most ${LIMITS.downloadsAMinute} a minute`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const name = unusedFileName(
      suggestedName,
      (each) => this.#namesInUse.has(each.toLowerCase()) || existsSync(join(this.folder, each)),
    );
    const [path, unfinished] = [join(this.folder, name), this.#unfinishedPath()];
    const download: Download = { ...(!tab.partition.remote && { path }), name, bytes: 0, state: 'progressing' };
    this.#namesInUse.add(name.toLowerCase());
    const end: Started['end'] = (state, cause) => {
      this.#namesInUse.delete(name.toLowerCase());
      Object.assign(download, { state }, cause && { cause });
      try {
        if (state === 'completed') {
          renameSync(unfinished, path);
          if (charset) keepCharset(path, charset);
          quarantine(path);
          this.#shared.onSaved();
        } else rmSync(unfinished, { force: true });
      } catch {
        Object.assign(download, { state: 'interrupted', cause: 'its folder is not writable' });
      }
      tab.wake();
    };
    tab.noteDownload(download);
    return { download, unfinished, end };
  }

  #follow(item: DownloadItem, { download, unfinished, end }: Started): void {
    /** Set once Chromium or Perch has given it up. Cancelling then clears it away. */
    let givenUp: { state: Download['state']; cause?: string } | undefined;
    const interrupted = (): typeof givenUp => ({
      state: 'interrupted',
      ...(this.#lacksRoomFor(item) && { cause: 'the disk is full' }),
    });
    item.setSavePath(unfinished);
    this.#shared.items.add(item);
    item.on('updated', (_event, state) => {
      download.bytes = item.getReceivedBytes();
      if (givenUp) return;
      if (state === 'interrupted') givenUp = interrupted();
      else if (download.bytes > LIMITS.downloadBytes) givenUp = { state: 'cancelled', cause: TOO_BIG };
      if (givenUp) setImmediate(() => item.cancel());
    });
    item.once('done', (_event, state) => {
      this.#shared.items.delete(item);
      download.bytes = item.getReceivedBytes();
      if (state === 'interrupted') givenUp ??= interrupted();
      end(givenUp?.state ?? state, givenUp?.cause);
    });
  }

  #lacksRoomFor(item: DownloadItem): boolean {
    if (!existsSync(this.folder)) return false;
    const { bavail, bsize } = statfsSync(this.folder);
    return bavail * bsize < Math.max(item.getTotalBytes(), item.getReceivedBytes()) + SPARE_BYTES;
  }
}

/** The name that was chosen, with the file's own ending if it has none. */
export function withEndingOf(own: string, chosen: string | undefined): string {
  if (!chosen) return own;
  return /\.[a-z][a-z\d]{0,7}$|\.7z$/i.test(chosen) ? chosen : chosen + extname(own);
}

/** What a crash left behind, in every session's folder. */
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
