import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { CallRow } from '#app/contract/activity.ts';
import type { Snapshot } from '#app/contract/confirmations.ts';
import { RingedPicture } from '../parts/ringed-picture.tsx';
import { showError, send } from '../store.ts';

/** How many thumbnails appear on each side of the current one. */
const NEIGHBOURS = 2;

function Frame({ id }: CallRow): VNode {
  const [picture, setPicture] = useState<Snapshot | 'gone'>();
  useEffect(() => void send('log.picture', { id }).then((found) => setPicture(found ?? 'gone'), showError), [id]);
  return typeof picture === 'object' ? (
    <RingedPicture {...picture} />
  ) : (
    <small class="snapshot none">{picture && 'No longer kept'}</small>
  );
}

/** One app's actions that have pictures, in the order it took them. `rows` come newest first. */
export function FilmStrip(props: { row: CallRow; rows: CallRow[]; onSelect: (row: CallRow) => void }): VNode {
  const { row, rows, onSelect } = props;
  const frames = rows
    .filter(({ app, remote, has_picture }) => has_picture && app === row.app && remote === row.remote)
    .reverse();
  const at = frames.findIndex(({ id }) => id === row.id);
  const first = Math.max(0, Math.min(at - NEIGHBOURS, frames.length - 2 * NEIGHBOURS - 1));
  const step = (label: string, to: CallRow | undefined): VNode => (
    <button aria-disabled={!to} onClick={() => to && onSelect(to)}>
      {label}
    </button>
  );
  return (
    <div class="film" role="group" aria-label="Film strip">
      <Frame key={row.id} {...row} />
      <div class="frames">
        {frames.slice(first, first + 2 * NEIGHBOURS + 1).map((each) => (
          <button
            key={each.id}
            aria-label={each.did?.[0] ?? each.tool}
            aria-current={each.id === row.id}
            onClick={() => onSelect(each)}
          >
            <Frame {...each} />
          </button>
        ))}
      </div>
      <div class="steps">
        {step('Earlier', frames[at - 1])}
        <small>
          {at + 1} of {frames.length}
        </small>
        {step('Later', frames[at + 1])}
      </div>
    </div>
  );
}
