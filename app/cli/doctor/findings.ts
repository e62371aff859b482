import { messageOf } from '#app/base/failure.ts';

export interface Finding {
  name: string;
  /** A `note` is worth knowing, but Perch works in spite of it. */
  level: 'ok' | 'note' | 'fault';
  /** What was found and, unless all is well, how to mend it. */
  detail: string;
}

export const ok = (name: string, detail: string): Finding => ({ name, level: 'ok', detail });
export const note = (name: string, detail: string): Finding => ({ name, level: 'note', detail });
export const fault = (name: string, detail: string): Finding => ({ name, level: 'fault', detail });

/** A check that throws has found a fault. */
export function attempt(name: string, check: () => Promise<Finding[]>): Promise<Finding[]> {
  return check().catch((error: unknown) => [fault(name, messageOf(error))]);
}
