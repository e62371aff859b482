import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { CallRow } from '#app/contract/activity.ts';
import { Icon } from '#renderer/icon.tsx';
import { duration, outcomeInWords, when } from '../format.ts';
import { verdictOf } from './filter.ts';

/** Every row, and the header, has this height, so a row's position can be computed from its index. */
const ROW_PX = 30;
const OVERSCAN_ROWS = 10;
const COLUMNS = ['When', 'App', 'What', 'Session', 'Site', 'Outcome', 'Took'];

interface Props {
  rows: CallRow[];
  selected: CallRow | undefined;
  onSelect: (row: CallRow | undefined) => void;
}

function cellsOf(row: CallRow): ComponentChildren[] {
  return [
    when(row.time),
    <>
      {row.remote && <Icon name="cloud" />}
      <span class="unseen">{row.remote ? 'remote' : 'local'} </span>
      <bdi>{row.app}</bdi>
    </>,
    row.did ? <bdi title={row.did.join('\n')}>{row.did.join(' · ')}</bdi> : row.tool,
    <bdi>{row.session}</bdi>,
    row.site,
    <span class={`verdict ${verdictOf(row)}`}>
      {outcomeInWords(row.outcome)}
      {row.outcome === 'ok' && (row.blocked_hosts ?? row.local_network_sites) && ', parts blocked'}
    </span>,
    duration(row.duration_ms),
  ];
}

/** Draws only the rows in view, so that its cost does not grow with the log. */
export function CallList({ rows, selected, onSelect }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);
  const previousRows = useRef(rows);
  const [topRow, setTopRow] = useState(0);
  const index = useMemo(() => rows.findIndex(({ id }) => id === selected?.id), [rows, selected]);

  // Keep the scroll position when new rows arrive above it.
  useLayoutEffect(() => {
    const topId = previousRows.current[topRow]?.id;
    const added = rows.findIndex(({ id }) => id === topId) - topRow;
    previousRows.current = rows;
    if (!list.current || list.current.scrollTop === 0 || added <= 0) return;
    list.current.scrollTop += added * ROW_PX;
    setTopRow(Math.floor(list.current.scrollTop / ROW_PX));
  }, [rows]);

  // Scroll the selected row into view. This runs after layout, because opening the details shortens the list.
  useLayoutEffect(() => {
    if (!list.current || index < 0) return;
    const { scrollTop, clientHeight } = list.current;
    list.current.scrollTop = Math.min(index * ROW_PX, Math.max(scrollTop, (index + 2) * ROW_PX - clientHeight));
  }, [selected]);

  function onKeyDown(event: KeyboardEvent): void {
    const page = Math.floor((list.current?.clientHeight ?? 0) / ROW_PX) - 1;
    const moves: Record<string, number | undefined> = {
      ArrowDown: index + 1,
      ArrowUp: index - 1,
      PageDown: index + page,
      PageUp: index - page,
      Home: 0,
      End: rows.length - 1,
      Enter: index,
    };
    const target = moves[event.key];
    if (event.key === 'Escape') onSelect(undefined);
    if (target === undefined) return;
    event.preventDefault();
    onSelect(rows[Math.max(0, Math.min(rows.length - 1, target))]);
  }

  const first = Math.max(0, topRow - OVERSCAN_ROWS);
  const drawn = rows.slice(first, topRow + Math.ceil(screen.height / ROW_PX) + OVERSCAN_ROWS);
  return (
    <div
      ref={list}
      class="calls"
      style={{ '--row': `${ROW_PX}px` }}
      role="grid"
      tabIndex={0}
      aria-label="Calls, newest first"
      aria-rowcount={rows.length + 1}
      aria-activedescendant={drawn.some(({ id }) => id === selected?.id) ? `call-${selected?.id}` : undefined}
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_PX))}
      onKeyDown={onKeyDown}
    >
      <div role="row" class="call head" aria-rowindex={1}>
        {COLUMNS.map((column) => (
          <div role="columnheader">{column}</div>
        ))}
      </div>
      <div role="rowgroup" style={{ height: `${rows.length * ROW_PX}px`, paddingTop: `${first * ROW_PX}px` }}>
        {drawn.map((row, offset) => (
          <div
            key={row.id}
            id={`call-${row.id}`}
            role="row"
            class="call"
            aria-rowindex={first + offset + 2}
            aria-selected={row.id === selected?.id}
            onClick={() => onSelect(row.id === selected?.id ? undefined : row)}
          >
            {cellsOf(row).map((cell) => (
              <div role="gridcell" class="line">
                {cell}
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
