import { messageOf } from '#app/base/failure.ts';

export interface Finding {
  name: string;
  /** A `note` is worth knowing, but Perch works in spite of it. */
  level: 'ok' | 'note' | 'fault';
  /** What was found and, if it is a problem, how to fix it. */
  detail: string;
}

export const ok = (name: string, detail: string): Finding => ({ name, level: 'ok', detail });
export const note = (name: string, detail: string): Finding => ({ name, level: 'note', detail });
export const fault = (name: string, detail: string): Finding => ({ name, level: 'fault', detail });

/** Runs a check, and reports an exception as a fault. */
export function runCheck(name: string, check: () => Promise<Finding[]>): Promise<Finding[]> {
  return check().catch((error: unknown) => [fault(name, messageOf(error))]);
}
