/** Keeps a field from being sent with another meaning than was typed, as when a page clamps it on losing the focus. */
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { compareTyped } from '#app/input/typed-value.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';

/** Fails once for each such change. Says whether the control, or else the focus, would send anything that was typed. */
export async function requireAsTyped(call: PageCall, { frame, id }: { frame: Frame; id?: number }): Promise<boolean> {
  const drifts = await call.unlessLeaving(call.ask(frame, 'driftBefore', id ?? null), Infinity);
  const changed = (drifts ?? [])
    .filter(({ field, typed, held }) => compareTyped(field.kind, typed, held, field.decimalMark) === 'different')
    .map(({ field, ref, name, typed, held }) => {
      const values = field.secret
        ? 'something else than was typed'
        : `${held ? quote(held) : 'nothing'} instead of ${quote(typed)}`;
      return `${call.tab.refs.fillIn(frame, ref)} ${name && `${quote(name)} `}now holds ${values}`;
    });
  if (changed.length === 0) return Boolean(drifts);
  throw new Failure(
    'value_mismatch',
    `The page has changed what was typed: ${changed.join('; ')}. It was not submitted. Type another value, or do this again to send it as it is.`,
  );
}
