import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, globSync, mkdirSync, renameSync, rmSync, statfsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { DownloadItem } from 'electron';
import { LIMITS } from '../../../app/contract/limits.ts';
import { asFailure } from '../../../app/core/failure.ts';
import { unusedFileName } from '../../../app/core/files.ts';
import { RateLimit } from '../../../app/core/rate-limit.ts';
import type { Download } from '../../../app/core/verdict.ts';
import { ignore } from '../../../app/core/waiting.ts';
import type { Tab } from '../tab/tab.ts';

/** Chromium does not say why it gave a file up, so a disk with less to spare than this is taken to be the cause. */
const SPARE_BYTES = 2 ** 20;

/** A session's downloads folder. */
export class Downloads {
  readonly folder: string;
  readonly #running = new Map<string, DownloadItem>();
  readonly #rate = new RateLimit(LIMITS.downloadsAMinute, 60_000);

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Must set the path before it returns, or Electron asks the person where to save. False refuses the download. */
  accept(item: DownloadItem, tab: Tab): boolean {
    const refuse = (why: string): false => {
      tab.news.tell(`A download was refused: ${why}`);
      return false;
    };
    if (!this.#rate.take()) return refuse(`a session takes at most ${LIMITS.downloadsAMinute} a minute.`);
    const tooBig = `it is over ${LIMITS.downloadBytes / 2 ** 30} GiB.`;
    if (item.getTotalBytes() > LIMITS.downloadBytes) return refuse(tooBig);
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    } catch (error) {
      return refuse(asFailure(error).message);
    }
    const name = unusedFileName(
      item.getFilename(),
      (each) => this.#running.has(each.toLowerCase()) || existsSync(join(this.folder, each)),
    );
    const path = join(this.folder, name);
    // Only a whole file gets its name. No download's own name starts with a dot.
    const unfinished = join(this.folder, `.${randomUUID()}.part`);
    item.setSavePath(unfinished);
    this.#running.set(name.toLowerCase(), item);

    const download: Download & { cause?: string } = {
      ...(!tab.partition.remote && { path }),
      name,
      bytes: 0,
      state: 'progressing',
    };
    const interrupt = (): void => {
      download.state = 'interrupted';
      if (this.#lacksRoomFor(item)) download.cause = 'the disk is full';
    };
    item.on('updated', (_event, state) => {
      download.bytes = item.getReceivedBytes();
      if (download.bytes > LIMITS.downloadBytes) refuse(tooBig);
      if (state === 'interrupted') interrupt();
      if (download.bytes > LIMITS.downloadBytes || state === 'interrupted') setImmediate(() => item.cancel());
    });
    item.once('done', (_event, state) => {
      this.#running.delete(name.toLowerCase());
      download.bytes = item.getReceivedBytes();
      if (state === 'interrupted') interrupt();
      else if (download.state === 'progressing') download.state = state;
      try {
        if (state === 'completed') {
          renameSync(unfinished, path);
          quarantine(path);
        } else rmSync(unfinished, { force: true });
      } catch {
        Object.assign(download, { state: 'interrupted', cause: 'its folder is not writable' });
      }
      tab.wake();
    });
    tab.noteDownload(download);
    return true;
  }

  cancelAll(): void {
    for (const item of this.#running.values()) item.cancel();
  }

  #lacksRoomFor(item: DownloadItem): boolean {
    if (!existsSync(this.folder)) return false;
    const { bavail, bsize } = statfsSync(this.folder);
    return bavail * bsize < Math.max(item.getTotalBytes(), item.getReceivedBytes()) + SPARE_BYTES;
  }
}

/** What a crash left behind, in every session's folder. */
export function removeUnfinishedDownloads(root: string): void {
  for (const path of globSync('*/.*.part', { cwd: root })) rm(join(root, path), { force: true }).catch(ignore);
}

/** Has Gatekeeper check the file before it is first opened, as it does for any browser's download. */
function quarantine(path: string): void {
  if (process.platform !== 'darwin') return;
  const mark = `0081;${Math.floor(Date.now() / 1000).toString(16)};Perch;`;
  execFile('/usr/bin/xattr', ['-w', 'com.apple.quarantine', mark, path], ignore);
}
