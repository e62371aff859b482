import { LIMITS } from '../../../app/contract/limits.ts';
import { quote } from '../../../app/core/text.ts';
import type { Download } from '../../../app/core/verdict.ts';

/** What has happened in a tab, during a call or between calls, that no answer has told yet. */
export class TabNews {
  readonly blockedHosts = new Set<string>();
  readonly downloads = new Set<Download & { cause?: string }>();
  readonly #notes: string[] = [];

  tell(note: string): void {
    if (this.#notes.length < LIMITS.notesAnAnswer) this.#notes.push(note);
    else this.#notes[LIMITS.notesAnAnswer] = 'More of the like happened.';
  }

  take(): { notes: string[]; blockedHosts: string[] } {
    for (const download of this.downloads) {
      if (download.state === 'progressing') continue;
      this.downloads.delete(download);
      this.tell(
        `The download of ${quote(download.path ?? download.name, 500)} has ended: ${download.state}${download.cause ? `, because ${download.cause}` : ''}.`,
      );
    }
    const blockedHosts = [...this.blockedHosts];
    this.blockedHosts.clear();
    return { notes: this.#notes.splice(0), blockedHosts };
  }
}
