import { useEffect, useRef, useState } from 'preact/hooks';
import type { CallRow } from '../../../app/contract/activity.ts';
import { fail, send, state } from '../store.ts';

/** Enough to fill the window while the rest is read. */
const FIRST_ROWS = 100;
/** More than the files hold, so it bounds only a panel that is left open for very long. */
const MAX_ROWS = 200_000;

/** The whole log, newest first, kept up with the app's. `undefined` until the first rows are there. */
export function useRows(): CallRow[] | undefined {
  const { lastId, clears } = state.log;
  const [rows, setRows] = useState<CallRow[]>();
  const catchUp = useRef(() => {});

  useEffect(() => {
    let stopped = false;
    let held: CallRow[] = [];
    const fetchNewer = async (): Promise<void> => {
      if (stopped) return;
      const newer = await send('log.rows', { afterId: held[0]?.id, limit: MAX_ROWS });
      held = newer.reverse().concat(held).slice(0, MAX_ROWS);
      if (!stopped) setRows(held);
    };
    let queue = send('log.rows', { limit: FIRST_ROWS }).then((first) => {
      if (!stopped) setRows(first.reverse());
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
