import { useEffect, useRef, useState } from 'preact/hooks';
import type { CallRow } from '#app/contract/activity.ts';
import { byStart } from '#app/contract/call-order.ts';
import { fail, send, state } from '../store.ts';

/** Enough to fill the window while the rest is read. */
const FIRST_ROWS = 100;
/** More than the files hold, so it bounds only a panel that is left open for very long. */
const MAX_ROWS = 200_000;

function newestFirst(rows: CallRow[]): CallRow[] {
  return rows.sort((one, other) => byStart(other, one));
}

/** The whole log, newest first, kept up with the app's. `undefined` until the first rows are there. */
export function useRows(): CallRow[] | undefined {
  const { lastId, clears } = state.log;
  const [rows, setRows] = useState<CallRow[]>();
  const catchUp = useRef(() => {});

  useEffect(() => {
    let stopped = false;
    let held: CallRow[] = [];
    let afterId: number | undefined;
    const fetchNewer = async (): Promise<void> => {
      if (stopped) return;
      const newer = await send('log.rows', { afterId, limit: MAX_ROWS });
      afterId = newer.at(-1)?.id ?? afterId;
      held = newestFirst(newer.concat(held)).slice(0, MAX_ROWS);
      if (!stopped) setRows(held);
    };
    let queue = send('log.rows', { limit: FIRST_ROWS }).then((first) => {
      if (!stopped) setRows(newestFirst(first));
    }, fail);
    catchUp.current = () => {
      queue = queue.then(fetchNewer).catch(fail);
    };
    return () => {
      stopped = true;
    };
  }, [clears]);

  useEffect(() => catchUp.current(), [lastId, clears]);
  return rows;
}
