import * as z from 'zod';
import { grantTermsSchema } from '#app/contract/connector.ts';
import { StoredFile, type Storage } from '#app/store/stored-file.ts';

const hash = z.string().regex(/^[0-9a-f]{64}$/);
const time = z.iso.datetime();

/** A registered OAuth client. Registering alone gives it no access. */
const clientSchema = z.object({
  id: z.string(),
  name: z.string(),
  redirect_uris: z.array(z.url()),
  secret_hash: hash.optional(),
});

const grantSchema = z.object({
  id: z.string().regex(/^[0-9a-f]{16}$/),
  name: z.string(),
  terms: grantTermsSchema,
  created_at: time,
  last_used: time.optional(),
  /** Absent for a token that the person created by hand, which never expires and has no refresh token. */
  client_id: z.string().optional(),
  access_tokens: z.array(z.object({ hash, expires_at: time.optional() })),
  /** Newest last. More than one is unspent only after a retried refresh, until one of them is used. */
  refresh_tokens: z.array(z.object({ hash, spent_at: time.optional() })),
});

/** A revoked grant. Its downloads and recipes are kept in case its app connects again. */
const formerSchema = grantSchema.pick({ id: true, name: true, client_id: true });

const fileSchema = z.object({
  clients: z.array(clientSchema).default([]),
  grants: z.array(grantSchema).default([]),
  former: z.array(formerSchema).default([]),
});

export type Client = z.infer<typeof clientSchema>;
export type Grant = z.infer<typeof grantSchema>;
export type FormerGrant = z.infer<typeof formerSchema>;
export type GrantsFile = StoredFile<z.infer<typeof fileSchema>>;

export function openGrantsFile(storage: Storage): GrantsFile {
  return new StoredFile(storage, 'grants', {
    version: 1,
    parse(content) {
      const parsed = fileSchema.safeParse(content);
      if (!parsed.success) throw new Error(`${parsed.error.issues[0]?.path.join('.')} is not valid`);
      return parsed.data;
    },
    recover: () => ({ clients: [], grants: [], former: [] }),
    advice: 'No cloud app has access now. Pair each again, and make new tokens.',
  });
}
