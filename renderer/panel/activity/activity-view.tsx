import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { CallRow } from '#app/contract/activity.ts';
import { sessionKey } from '#app/contract/session-key.ts';
import { ConfirmButton } from '../parts/dialog.tsx';
import { Empty, View } from '../parts/layout.tsx';
import { showError, showSuccess, send } from '../store.ts';
import { countOf } from '../format.ts';
import { CallDetails } from './call-details.tsx';
import { CallList } from './call-list.tsx';
import { FilmStrip } from './film-strip.tsx';
import { applyFilter, NO_FILTER, type Filter } from './filter.ts';
import { useRows } from './use-rows.ts';

/** Apps choose app and session names, so there is no limit to how many there are. Search finds the rest. */
const MAX_CHOICES = 100;

type Choice = [value: string, label: string];

const VERDICTS: Choice[] = [
  ['done', 'Done'],
  ['held', 'Held back'],
  ['failed', 'Failed'],
];

function choices(names: (string | undefined)[], keyOf: (name: string) => string): Choice[] {
  const recent = [...new Set(names)].filter((name): name is string => Boolean(name)).slice(0, MAX_CHOICES);
  return [...new Map(recent.map((name) => [keyOf(name), name]))].sort(([one], [other]) => one.localeCompare(other));
}

function Filters(props: { rows: CallRow[]; filter: Filter; onChange: (filter: Filter) => void }): VNode {
  const { rows, filter, onChange } = props;
  const menus = useMemo((): [field: keyof Filter, label: string, all: string, options: Choice[]][] => {
    const apps = rows.map(({ app }) => app);
    const sessions = rows.map(({ session }) => session);
    return [
      ['app', 'App', 'All apps', choices(apps, String)],
      ['session', 'Session', 'All sessions', choices(sessions, sessionKey)],
      ['verdict', 'Outcome', 'All outcomes', VERDICTS],
    ];
  }, [rows]);
  return (
    <div class="filters" role="search">
      <input
        type="search"
        aria-label="Search"
        placeholder="Search"
        value={filter.search}
        onInput={(event) => onChange({ ...filter, search: event.currentTarget.value })}
      />
      {menus.map(([field, label, all, options]) => (
        <select
          key={field}
          aria-label={label}
          value={filter[field]}
          onChange={(event) => onChange({ ...filter, [field]: event.currentTarget.value })}
        >
          <option value="">{all}</option>
          {options.map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      ))}
    </div>
  );
}

export function ActivityView(): VNode {
  const rows = useRows();
  const [filter, setFilter] = useState(NO_FILTER);
  const [selected, select] = useState<CallRow>();
  const shown = useMemo(() => applyFilter(rows ?? [], filter), [rows, filter]);
  const opened = shown.some(({ id }) => id === selected?.id) ? selected : undefined;
  const total = rows?.length ?? 0;

  async function exportShown(): Promise<void> {
    const file = await send('log.export', { ids: shown.map(({ id }) => id) });
    if (file) showSuccess(`Exported ${countOf(shown.length, 'call')} to ${file}`);
  }

  const actions = (
    <>
      {total > 0 && (
        <small class="aside">
          {shown.length < total && `${shown.length.toLocaleString()} of `}
          {countOf(total, 'call')}
        </small>
      )}
      <button disabled={shown.length === 0} onClick={() => void exportShown().catch(showError)}>
        Export…
      </button>
      <ConfirmButton
        label="Clear…"
        disabled={total === 0}
        title="Clear all activity?"
        verb="Clear"
        onConfirm={() => send('log.clear', {}).then(() => setFilter(NO_FILTER))}
      >
        The record of every call is erased, with its pictures. This cannot be undone.
      </ConfirmButton>
    </>
  );

  return (
    <View title="Activity" actions={actions} fills>
      {rows?.length === 0 && (
        <Empty icon="activity" title="No activity yet">
          Everything that an AI app does through Perch is listed here. What it typed or read is never kept.
        </Empty>
      )}
      {rows && total > 0 && <Filters rows={rows} filter={filter} onChange={setFilter} />}
      {total > 0 && shown.length === 0 && (
        <Empty
          icon="search"
          title="No calls match"
          actions={<button onClick={() => setFilter(NO_FILTER)}>Show All</button>}
        >
          Try fewer words, or another filter.
        </Empty>
      )}
      {shown.length > 0 && (
        <div class="card log">
          <CallList key={JSON.stringify(filter)} rows={shown} selected={opened} onSelect={select} />
          {opened && (
            <CallDetails row={opened} onClose={() => select(undefined)}>
              {opened.has_picture && <FilmStrip row={opened} rows={shown} onSelect={select} />}
            </CallDetails>
          )}
        </div>
      )}
    </View>
  );
}
