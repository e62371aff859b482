import type { GrantTerms } from '#app/contract/connector.ts';

/** Who made a call. The listener that received it sets `kind`; nothing that the client sends can change it. */
export type Caller =
  /**
   * One connection to the socket; its name is self-reported. `isPerson` marks Perch's own panel or a schedule instead.
   * An `isUnattended` caller must ask before any change that was not approved in advance.
   */
  | { kind: 'local'; id: string; name: string; isPerson?: true; isUnattended?: true }
  /** One grant, across connections. `id` is safe in a file name, and `terms` are the grant's current terms. */
  | { kind: 'remote'; id: string; name: string; terms: GrantTerms };
