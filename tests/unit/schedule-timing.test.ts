import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cadenceOf, cronOf, DEFAULT_CADENCE } from '#app/contract/cadence.ts';
import { datedPath } from '#app/recipes/lists/dated-path.ts';
import { nextRun, parseTiming } from '#app/schedules/timing.ts';

test('a daily time comes once on every day of a year, however long each run takes', () => {
  for (const timezone of ['Europe/Berlin', 'America/New_York', 'Australia/Lord_Howe'])
    for (const [cron, minutes] of [
      ['30 2 * * *', 0],
      ['30 1 * * *', 45],
      ['45 1 * * *', 20],
    ] as const) {
      const format = new Intl.DateTimeFormat('sv', { timeZone: timezone });
      const dayOf = (date: Date) => format.format(date);
      const days: string[] = [];
      for (let at = new Date('2026-12-30'); dayOf(at) < '2028'; at = new Date(+at + minutes * 60_000))
        days.push(dayOf((at = nextRun({ cron, timezone }, at.toISOString())!)));
      const inYear = days.filter((day) => day.startsWith('2027'));
      assert.deepEqual([inYear.length, new Set(inYear).size], [365, 365], `${cron} in ${timezone}`);
    }
});

test('a time is taken as people type it, or refused with the cause', () => {
  assert.deepEqual(parseTiming({ cron: ' 0  9 * * MON-fri\n', timezone: ' europe/berlin' }), {
    cron: '0 9 * * MON-fri',
    timezone: 'Europe/Berlin',
  });
  for (const [cron, timezone, cause] of [
    ['9:30', 'UTC', /no cron expression/],
    ['0 25 * * *', 'UTC', /no cron expression.*25/],
    ['0 9 30 2 *', 'UTC', /never comes/],
    ['0 9 * * *', 'Berlin', /no time zone/],
  ] as const)
    assert.throws(() => parseTiming({ cron, timezone }), cause);
});

test('each of the panel’s choices means the days that it names, and reads back as chosen', () => {
  for (const [chosen, next] of [
    [{ every: 'day', time: '07:05' }, '2027-01-02T07:05'],
    [{ every: 'weekday' }, '2027-01-04T09:00'],
    [{ every: 'week', weekday: '0' }, '2027-01-03T09:00'],
    [{ every: 'month', day: 'L' }, '2027-01-31T09:00'],
  ] as const) {
    const cadence = { ...DEFAULT_CADENCE, ...chosen };
    const cron = cronOf(cadence);
    assert.equal(nextRun({ cron, timezone: 'UTC' }, '2027-01-01T12:00Z')?.toISOString().slice(0, 16), next);
    assert.deepEqual(cadenceOf(cron), cadence);
  }
  assert.equal(cadenceOf('0 9 1 * 1'), undefined);
});

test('a file’s name may hold dates, and nothing else in braces', () => {
  const day = new Date(2027, 0, 5);
  assert.equal(datedPath(' /a/{{last_month:yyyy-MM}} {{today:dd}}.csv', day), '/a/2026-12 05.csv');
  assert.throws(() => datedPath('/a/{{today:YYYY-MM-DD}}.csv', day), /Y or D/);
  assert.throws(() => datedPath('/a/{{date}}.csv', day), /no date/);
  assert.throws(() => datedPath('a.csv', day), /not a whole path/);
});
