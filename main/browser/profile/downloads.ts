import { execFile } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { DownloadItem } from 'electron';
import { LIMITS } from '../../../app/contract/limits.ts';
import { asFailure } from '../../../app/core/failure.ts';
import { unusedFileName } from '../../../app/core/files.ts';
import { RateLimit } from '../../../app/core/rate-limit.ts';
import type { Download } from '../../../app/core/verdict.ts';
import { ignore } from '../../../app/core/waiting.ts';
import type { Tab } from '../tab/tab.ts';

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
    item.setSavePath(path);
    this.#running.set(name.toLowerCase(), item);

    const download: Download = { ...(!tab.partition.remote && { path }), name, bytes: 0, state: 'progressing' };
    item.on('updated', (_event, state) => {
      download.bytes = item.getReceivedBytes();
      if (download.bytes > LIMITS.downloadBytes) refuse(tooBig);
      if (state === 'interrupted') download.state = state;
      if (download.bytes > LIMITS.downloadBytes || state === 'interrupted') setImmediate(() => item.cancel());
    });
    item.once('done', (_event, state) => {
      this.#running.delete(name.toLowerCase());
      download.bytes = item.getReceivedBytes();
      if (download.state === 'progressing') download.state = state;
      if (state === 'completed') quarantine(path);
      tab.wake();
    });
    tab.noteDownload(download);
    return true;
  }

  cancelAll(): void {
    for (const item of this.#running.values()) item.cancel();
  }
}

/** Has Gatekeeper check the file before it is first opened, as it does for any browser's download. */
function quarantine(path: string): void {
  if (process.platform !== 'darwin') return;
  const mark = `0081;${Math.floor(Date.now() / 1000).toString(16)};Perch;`;
  execFile('/usr/bin/xattr', ['-w', 'com.apple.quarantine', mark, path], ignore);
}
