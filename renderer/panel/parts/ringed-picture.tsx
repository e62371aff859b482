import type { VNode } from 'preact';
import type { Snapshot } from '#app/contract/confirmations.ts';

const percent = (share: number): string => `${share * 100}%`;

/** A screenshot, with a ring around the action's target. */
export function RingedPicture({ jpeg, ring }: Snapshot): VNode {
  return (
    <div class="snapshot">
      <img src={`data:image/jpeg;base64,${jpeg}`} alt={ring ? 'The page, with the target ringed' : 'The page'} />
      {ring && (
        <span
          class="ring"
          style={{
            left: percent(ring.x),
            top: percent(ring.y),
            width: percent(ring.width),
            height: percent(ring.height),
          }}
        />
      )}
    </div>
  );
}
