/** An AI app whose configuration Perch knows how to edit. */
export interface AiAppView {
  id: string;
  name: string;
  installed: boolean;
  /** Its configuration has the entry `perch`. */
  connected: boolean;
  /** Its configuration file. */
  path: string;
  /** Why the file cannot be edited, or why its entry cannot work. */
  problem?: string;
}

/** How an AI app starts Perch's bridge. Every path is absolute, so that it works with a minimal PATH. */
export interface BridgeEntry {
  command: string;
  args: string[];
  env?: Record<string, string>;
}
