import * as z from 'zod';
import { LIMITS } from './limits.ts';

/** `null` allows every site and `[]` none. Entries are normalised hosts, with an optional `*.` in front. */
export type Allowlist = string[] | null;

const allowlist = z.array(z.string()).max(2000).nullable().default(null);

export const sessionSettingsSchema = z.strictObject({
  allowlist,
  allow_eval: z.boolean().default(true),
  confirm_changes: z.boolean().default(false),
});

export const settingsSchema = z.strictObject({
  allowlist,
  /** Keyed by `sessionKey(name)`. */
  sessions: z.record(z.string(), sessionSettingsSchema).default({}),
  /** Public sites whose pages may reach this computer and its network. Entries are as in an allowlist. */
  local_network_sites: z.array(z.string()).max(2000).default([]),
  navigation_timeout_ms: z.int().min(1).max(LIMITS.longestCallMs).default(30_000),
  disabled_tools: z.array(z.string()).default([]),
  confirm_changes: z.boolean().default(false),
  keep_pictures_days: z.number().min(0).max(365).default(0),
  upload_folders: z.array(z.string()).default([]),
  /** A browser's name in lower case, or its full path. `null` is Perch's own window. */
  sign_in_browser: z.string().nullable().default(null),
  idle_minutes: z.number().positive().max(10_080).default(15),
  max_open_tabs: z.int().min(1).max(200).default(30),
  connector: z
    .strictObject({
      enabled: z.boolean().default(false),
      port: z.int().min(1).max(65_535).default(47_600),
      /** An origin, with no path and no trailing slash. */
      public_url: z.string().nullable().default(null),
      /** Entries are `host:port`, with the host normalised as in `URL.hostname`. */
      local_exceptions: z.array(z.string()).default([]),
    })
    .prefault({}),
});

export type Settings = z.infer<typeof settingsSchema>;
