/** The four kinds of schedule that the panel offers, as cron expressions and in words. */

export const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

export interface Cadence {
  every: 'day' | 'weekday' | 'week' | 'month';
  /** As in `09:30`. */
  time: string;
  /** From 0, which is Sunday. */
  weekday: string;
  /** Of the month, or `L` for its last. */
  day: string;
}

export const DEFAULT_CADENCE: Cadence = { every: 'day', time: '09:00', weekday: '1', day: '1' };

export function cronOf({ every, time, weekday, day }: Cadence): string {
  const [hour, minute] = time.split(':').map(Number);
  const days = { day: '* * *', weekday: '* * 1-5', week: `* * ${weekday}`, month: `${day} * *` }[every];
  return `${minute} ${hour} ${days}`;
}

/** Returns `undefined` for an expression that is none of the four kinds. */
export function cadenceOf(cron: string): Cadence | undefined {
  const [, minute, hour = '', day = '', weekday = ''] =
    /^(\d\d?) (\d\d?) (\*|L|[1-9]|1\d|2[0-8]) \* (\*|1-5|[0-6])$/.exec(cron) ?? [];
  if (minute === undefined || (day !== '*' && weekday !== '*')) return undefined;
  const base = { ...DEFAULT_CADENCE, time: `${hour.padStart(2, '0')}:${minute.padStart(2, '0')}` };
  if (day !== '*') return { ...base, every: 'month', day };
  if (weekday === '*') return base;
  return weekday === '1-5' ? { ...base, every: 'weekday' } : { ...base, every: 'week', weekday };
}

export function cronInWords(cron: string, timezone: string): string {
  const zone = timezone === localTimezone() ? '' : ` (${timezone})`;
  const cadence = cadenceOf(cron);
  if (!cadence) return `On the schedule “${cron}”${zone}`;
  const { every, time, weekday, day } = cadence;
  const days = {
    day: 'Every day',
    weekday: 'On weekdays',
    week: `Every ${WEEKDAYS[Number(weekday)]}`,
    month: `On ${day === 'L' ? 'the last day' : `day ${day}`} of each month`,
  };
  return `${days[every]} at ${time}${zone}`;
}

export function localTimezone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone;
}
