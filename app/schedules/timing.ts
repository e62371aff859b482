/** Computes due times. Croner handles time zones, and fires once in an hour that daylight saving repeats or skips. */
import { Cron } from 'croner';
import { Failure, messageOf } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';

interface Timing {
  cron: string;
  timezone: string;
}

export function nextRun({ cron, timezone }: Timing, after: string): Date | undefined {
  return new Cron(cron, { timezone }).nextRun(new Date(after)) ?? undefined;
}

/** Validates and normalizes a cron expression and its time zone. */
export function parseTiming(given: Timing): Timing {
  const refuse = (why: string): never => {
    throw new Failure('invalid_arguments', `${why} Nothing was scheduled.`);
  };
  const timing = { cron: given.cron.trim().replace(/\s+/g, ' '), timezone: '' };
  try {
    timing.timezone = new Intl.DateTimeFormat('en', { timeZone: given.timezone.trim() }).resolvedOptions().timeZone;
  } catch {
    refuse(`${quote(given.timezone)} is no time zone. Name one like Europe/Berlin.`);
  }
  let next: Date | undefined;
  try {
    // Croner would take text with a colon for a single date.
    if (timing.cron.includes(':')) throw new Error('it has a colon');
    next = nextRun(timing, new Date().toISOString());
  } catch (error) {
    const cause = messageOf(error).replace(/^CronPattern: |\.$/g, '');
    refuse(`${quote(given.cron)} is no cron expression: ${cause}. For 9:30 on weekdays, write "30 9 * * 1-5".`);
  }
  return next ? timing : refuse(`The time ${quote(given.cron)} never comes.`);
}
