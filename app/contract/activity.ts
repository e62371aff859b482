import * as z from 'zod';

/** One row of the call log. It holds no typed text or secrets, and no page text but the names of the controls used. */
export const callRowSchema = z.object({
  id: z.int(),
  time: z.string(),
  app: z.string(),
  remote: z.boolean(),
  tool: z.string(),
  session: z.string().optional(),
  site: z.string().optional(),
  /** `ok`, or the failure's code. */
  outcome: z.string(),
  duration_ms: z.number(),
  arguments: z.record(z.string(), z.unknown()),
  /** What an action did, in words. */
  did: z.array(z.string()).optional(),
  has_picture: z.literal(true).optional(),
  message: z.string().optional(),
  blocked_hosts: z.array(z.string()).optional(),
  /** Public sites that were blocked from reaching this computer and its network. */
  local_network_sites: z.array(z.string()).optional(),
});

export type CallRow = z.infer<typeof callRowSchema>;

export const activityCommands = {
  /** Rows after `afterId`, oldest first; with `limit`, the newest of them. With `wait`, answers once there is one. */
  'log.rows': z.object({
    afterId: z.int().optional(),
    limit: z.int().positive().optional(),
    wait: z.boolean().optional(),
  }),
  'log.clear': z.object({}),
};

export interface ActivityResults {
  'log.rows': CallRow[];
}
