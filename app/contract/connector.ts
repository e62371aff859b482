import * as z from 'zod';

/** What the user allows one remote app to do. */
export const grantTermsSchema = z.object({
  sessions: z.array(z.string()).min(1),
  access: z.enum(['read', 'act']),
  allow_eval: z.boolean(),
  allowlist: z.array(z.string()).nullable(),
});

export type GrantTerms = z.infer<typeof grantTermsSchema>;

export interface GrantView extends GrantTerms {
  id: string;
  name: string;
  kind: 'oauth' | 'token';
  created_at: string;
  last_used?: string;
}

/** A cloud app waiting for the user's consent. Its page in the browser shows the same code. */
export interface ConsentView {
  id: string;
  app: string;
  redirect_host: string;
  code: string;
  /** An earlier grant that seems to belong to the same app. */
  earlier?: { name: string; has_access: boolean };
}

export interface ConnectorView {
  listening: boolean;
  /** What to give the cloud app; it ends in `/mcp`. */
  url: string;
  /** Why it is not listening although it is enabled. */
  problem?: string;
  pairing_until?: string;
  consents: ConsentView[];
  grants: GrantView[];
}

export const connectorCommands = {
  'connector.view': z.object({}),
  'connector.token': z.object({ name: z.string(), terms: grantTermsSchema }),
  'connector.pair': z.object({ open: z.boolean() }),
  /** `name` is a grant's name or id. */
  'connector.revoke': z.object({ name: z.string() }),
};

/** Only Perch's own window may send these. */
export const consentCommands = {
  /** `terms: null` refuses. With `replace`, the new grant replaces the app's `earlier` one. */
  'connector.consent': z.object({
    id: z.string(),
    terms: grantTermsSchema.nullable(),
    replace: z.boolean().optional(),
  }),
  'connector.terms': z.object({ name: z.string(), terms: grantTermsSchema }),
};

export interface ConnectorResults {
  'connector.view': ConnectorView;
  'connector.token': string;
  'connector.pair': ConnectorView;
}
