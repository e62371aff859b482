import type { GrantTerms } from '#app/contract/connector.ts';

/** The listener that a call came through makes its caller; nothing that the client sends changes the kind. */
export type Caller =
  /**
   * One connection to the socket. Its name is self-reported. With `isPerson`, it is Perch's own panel or a schedule
   * instead. Nobody watches one that `isUnattended`, so it must ask before any change that was not approved.
   */
  | { kind: 'local'; id: string; name: string; isPerson?: true; isUnattended?: true }
  /** One grant, across connections. `id` is safe in a file name, and `terms` are those in force just now. */
  | { kind: 'remote'; id: string; name: string; terms: GrantTerms };
