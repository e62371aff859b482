/** Stops a form from being submitted with a value other than the one typed, as when a page clamps a field on blur. */
import { Failure } from '#app/base/failure.ts';
import { quote } from '#app/base/text.ts';
import { compareTyped } from '#app/input/typed-value.ts';
import { askUnlessLeaving } from '../reading/frame-calls.ts';
import type { Frame } from '../tab/frames.ts';
import type { PageCall } from '../tab/page-call.ts';

/**
 * Throws if the page has changed a typed value, but only once per change, so that a retry submits it. Returns whether
 * the control (or, without `id`, the focused element) would submit anything that was typed.
 */
export async function requireAsTyped(call: PageCall, { frame, id }: { frame: Frame; id?: number }): Promise<boolean> {
  const drifts = await askUnlessLeaving(call, frame, 'changedValues', id ?? null);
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
