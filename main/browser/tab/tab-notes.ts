import { LIMITS } from '#app/contract/limits.ts';
import { quote } from '#app/base/text.ts';
import type { Download } from '#app/navigation/verdict.ts';

/** Notes about a tab that wait to be added to the next answer. */
export class TabNotes {
  readonly blockedHosts = new Set<string>();
  /** The origins of public pages that tried to reach this computer or its network. */
  readonly keptFromLocalNetwork = new Set<string>();
  readonly downloads = new Set<Download & { cause?: string }>();
  readonly #notes: string[] = [];

  add(note: string): void {
    if (this.#notes.length < LIMITS.notesPerAnswer) this.#notes.push(note);
    else this.#notes[LIMITS.notesPerAnswer] = 'More of the like happened.';
  }

  take(): { notes: string[]; blockedHosts: string[]; localNetworkSites: string[] } {
    for (const download of this.downloads) {
      if (download.state === 'progressing') continue;
      this.downloads.delete(download);
      this.add(
        `The download of ${quote(download.path ?? download.name, 500)} has ended: ${download.state}${download.cause ? `, because ${download.cause}` : ''}.`,
      );
    }
    const pages = [...this.keptFromLocalNetwork].map((origin) => new URL(origin));
    this.keptFromLocalNetwork.clear();
    for (const { hostname, protocol } of pages)
      this.add(
        `${hostname} is a public site, and was kept from this computer and its network. If it needs a local program, the user can allow it in Activity (local_network_sites)${protocol === 'http:' ? ', for its https:// pages' : ''}.`,
      );
    const blockedHosts = [...this.blockedHosts];
    this.blockedHosts.clear();
    return { notes: this.#notes.splice(0), blockedHosts, localNetworkSites: pages.map(({ hostname }) => hostname) };
  }
}
