/** The fields of a schedule's time, and of a file that it writes. */
import type { VNode } from 'preact';
import { cadenceOf, cronInWords, cronOf, DEFAULT_CADENCE, WEEKDAYS, type Cadence } from '#app/contract/cadence.ts';
import type { ScheduleTerms } from '#app/contract/schedules.ts';
import { showError, send } from '../store.ts';
import { Checkbox } from './pages.tsx';

const DATE = ' {{today:yyyy-MM-dd}}';
const EVERY = { day: 'Every day', weekday: 'On weekdays', week: 'Every week', month: 'Every month' };
/** Stops at 28, which every month has. */
const DAYS = Array.from({ length: 28 }, (_, index): [string, string] => [`${index + 1}`, `on day ${index + 1}`]);

export function Choice(props: {
  label: string;
  value: string;
  options: [value: string, words: string][];
  onChange: (value: string) => void;
}): VNode {
  return (
    <select
      aria-label={props.label}
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value)}
    >
      {props.options.map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>
  );
}

/** A custom cron expression from the command line is kept until the person picks one of the standard choices. */
export function When(props: { cron: string; timezone: string; onChange: (cron: string) => void }): VNode {
  const { cron, timezone, onChange } = props;
  const cadence = cadenceOf(cron);
  const set = (key: keyof Cadence) => (value: string) => {
    if (value) onChange(cronOf({ ...(cadence ?? DEFAULT_CADENCE), [key]: value }));
  };
  const own: [string, string][] = cadence ? [] : [['', cronInWords(cron, timezone)]];
  return (
    <div class="field">
      <Choice
        label="How often"
        value={cadence?.every ?? ''}
        options={[...own, ...Object.entries(EVERY)]}
        onChange={set('every')}
      />
      {cadence?.every === 'week' && (
        <Choice
          label="Day of the week"
          value={cadence.weekday}
          options={WEEKDAYS.map((day, at) => [`${at}`, `on ${day}`])}
          onChange={set('weekday')}
        />
      )}
      {cadence?.every === 'month' && (
        <Choice
          label="Day of the month"
          value={cadence.day}
          options={[...DAYS, ['L', 'on its last day']]}
          onChange={set('day')}
        />
      )}
      {cadence && (
        <label class="field">
          at
          <input
            type="time"
            aria-label="Time"
            required
            defaultValue={cadence.time}
            onInput={(event) => set('time')(event.currentTarget.value)}
          />
        </label>
      )}
      <small>{timezone.replaceAll('_', ' ')} time</small>
    </div>
  );
}

type Sends = ScheduleTerms['sends'];

export function WhichRows(props: { sends: Sends; fromFile: boolean; onChange: (sends: Sends) => void }): VNode {
  const choices: [Sends, string, string][] = [
    [
      'changed',
      props.fromFile
        ? 'Send all its rows whenever the file has changed'
        : 'Send all its rows, once the last list is finished',
      props.fromFile
        ? 'For a fresh export. If you add one row, the others are sent again too.'
        : 'A row that is listed again is sent again.',
    ],
    ['new', 'Send only the rows that have not been done before', 'For a list that you keep adding to.'],
    ['all', 'Send every row each time', 'For a job that must be repeated for the same rows.'],
  ];
  return (
    <div class="fields" role="radiogroup" aria-label="Which rows are sent">
      {choices.map(([sends, words, note]) => (
        <label class="tick" key={sends}>
          <input type="radio" name="sends" checked={props.sends === sends} onChange={() => props.onChange(sends)} />
          <span>
            {words}
            <small>{note}</small>
          </span>
        </label>
      ))}
    </div>
  );
}

export function OutputPath(props: {
  label: string;
  suggested: string;
  path: string;
  onChange: (path: string) => void;
}): VNode {
  const { label, suggested, path, onChange } = props;
  const dated = (plain: string): string => plain.replace(/(\.\w+)?$/, `${DATE}$1`);
  const choose = (): void =>
    void send('file.choosePath', { name: suggested }).then((chosen) => chosen && onChange(dated(chosen)), showError);
  return (
    <div class="field">
      <span class="field-name">{label}</span>
      <input
        class="grow"
        aria-label={label}
        placeholder="Keep it in Perch only"
        value={path}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      <button type="button" aria-label={`Choose a file: ${label}`} onClick={choose}>
        Choose…
      </button>
      <Checkbox
        on={path.includes('{{')}
        disabled={!path}
        onChange={(on) => onChange(on ? dated(path) : path.replace(/[ _-]?\{\{.*?\}\}/g, ''))}
      >
        With the date<span class="unseen">: {label}</span>
      </Checkbox>
    </div>
  );
}
