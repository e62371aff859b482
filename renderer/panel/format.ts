/** Formats times, sizes, counts and outcomes for display. */
const MINUTE_MS = 60_000;
const UNITS = [
  ['year', 365 * 24 * 60 * MINUTE_MS],
  ['month', 30 * 24 * 60 * MINUTE_MS],
  ['day', 24 * 60 * MINUTE_MS],
  ['hour', 60 * MINUTE_MS],
  ['minute', MINUTE_MS],
] as const;

export const SHOW_FILE_LABEL = navigator.userAgent.includes('Macintosh') ? 'Show in Finder' : 'Show in Folder';

const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const fullDate = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
const dayAndClock = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

export function ago(time: string): string {
  const elapsedMs = Date.now() - Date.parse(time);
  const unit = UNITS.find(([, ms]) => elapsedMs >= ms);
  return unit ? relative.format(-Math.floor(elapsedMs / unit[1]), unit[0]) : 'just now';
}

/** The time of day, with the date unless it is today. In another year, the date alone. */
export function when(time: string): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return '';
  const now = new Date();
  if (date.getFullYear() !== now.getFullYear()) return fullDate.format(date);
  return (date.toDateString() === now.toDateString() ? clock : dayAndClock).format(date);
}

/** Includes the weekday, which is how people remember a scheduled run. */
export function dayAndTime(time: string): string {
  return new Date(time).toLocaleString(undefined, {
    weekday: 'short',
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  });
}

export function duration(ms: number): string {
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function size(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return power === 0
    ? countOf(bytes, 'byte')
    : `${Number((bytes / 1000 ** power).toPrecision(3))} ${'KMG'[power - 1]}B`;
}

export function countOf(howMany: number, noun: string): string {
  return `${howMany.toLocaleString()} ${noun}${howMany === 1 ? '' : 's'}`;
}

export function shortAddress(url: string): string {
  return url.replace(/^https:\/\//, '').replace(/\/$/, '');
}

const OUTCOMES = new Map([
  ['ok', 'Done'],
  ['domain_blocked', 'Site blocked'],
  ['relay_local_address', 'Local address'],
  ['waiting_for_person', 'Waiting for you'],
  ['person_has_control', 'You had control'],
  ['cancelled_by_person', 'You cancelled'],
  ['login_required', 'Sign-in needed'],
  ['recipe_changed', 'Page changed'],
  ['items_failed', 'Some not done'],
  ['form_refused', 'Form refused'],
  ['http_error', 'Site error'],
  ['nav_failed', 'Did not load'],
  ['nav_timeout', 'Too slow'],
  ['nav_blank', 'Blank page'],
  ['nav_download', 'Download'],
]);

export function outcomeInWords(code: string): string {
  return OUTCOMES.get(code) ?? code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');
}
