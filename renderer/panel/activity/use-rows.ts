import { useEffect, useRef, useState } from 'preact/hooks';
import type { CallRow } from '#app/contract/activity.ts';
import { byStart } from '#app/contract/call-order.ts';
import { showError, send, state } from '../store.ts';

/** Enough to fill the window while the rest is read. */
const FIRST_ROWS = 100;
/** More than the log's files hold. It only limits memory in a panel that stays open for a very long time. */
const MAX_ROWS = 200_000;

function newestFirst(rows: CallRow[]): CallRow[] {
  return rows.sort((one, other) => byStart(other, one));
}

/** The whole call log, newest first and kept up to date. `undefined` until the first rows arrive. */
export function useRows(): CallRow[] | undefined {
  const { lastId, clears } = state.log;
  const [rows, setRows] = useState<CallRow[]>();
  const catchUp = useRef(() => {});

  useEffect(() => {
    let stopped = false;
    let loaded: CallRow[] = [];
    let afterId: number | undefined;
    const fetchNewer = async (): Promise<void> => {
      if (stopped) return;
      const newer = await send('log.rows', { afterId, limit: MAX_ROWS });
      afterId = newer.at(-1)?.id ?? afterId;
      loaded = newestFirst(newer.concat(loaded)).slice(0, MAX_ROWS);
      if (!stopped) setRows(loaded);
    };
    let queue = send('log.rows', { limit: FIRST_ROWS }).then((first) => {
      if (!stopped) setRows(newestFirst(first));
    }, showError);
    catchUp.current = () => {
      queue = queue.then(fetchNewer).catch(showError);
    };
    return () => {
      stopped = true;
    };
  }, [clears]);

  useEffect(() => catchUp.current(), [lastId, clears]);
  return rows;
}
