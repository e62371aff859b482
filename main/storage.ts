import { EventEmitter } from 'node:events';
import Store from 'electron-store';
import type { JsonFile, Storage } from '#app/store/stored-file.ts';

const MAX_NOTICES = 20;

/**
 * Writes the home folder's JSON files with electron-store, and collects notices for the user. Emits `change` for each.
 */
export class HomeStorage extends EventEmitter<{ change: [] }> implements Storage {
  readonly folder: string;
  readonly notices = new Set<string>();

  constructor(folder: string) {
    super();
    this.folder = folder;
  }

  open(name: string): JsonFile {
    let store: Store | undefined;
    return {
      path: `${this.folder}/${name}.json`,
      write: (value) => {
        // The caller has already read the file, and set it aside if it was damaged, so the store need not parse it.
        store ??= new Store({
          cwd: this.folder,
          name,
          configFileMode: 0o600,
          accessPropertiesByDotNotation: false,
          deserialize: () => ({}),
        });
        store.store = value;
      },
    };
  }

  notify(notice: string): void {
    if (this.notices.has(notice) || this.notices.size >= MAX_NOTICES) return;
    this.notices.add(notice);
    console.error(notice);
    this.emit('change');
  }
}
