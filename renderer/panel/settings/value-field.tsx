import type { VNode } from 'preact';
import { useId, useState } from 'preact/hooks';
import { Row } from '../parts/layout.tsx';
import { Problem } from '../parts/problem.tsx';
import { useValidation } from '../parts/use-validation.ts';
import { CommandError, errorMessage, send } from '../store.ts';

interface Props {
  setting: string;
  label: string;
  note?: string;
  value: string | number | null;
  /** Makes the field numeric, even if it is `''`. */
  unit?: string;
  placeholder?: string;
  /** What a number must be, in plainer words than its schema's. */
  rule?: string;
}

/** Text that is not a plain number is sent unchanged, so that the main process can say what is wrong with it. */
function valueOf(typed: string, numeric: boolean): unknown {
  const text = typed.normalize('NFKC').trim();
  if (!numeric) return text || null;
  return /^-?\d*\.?\d+$/.test(text) ? Number(text) : text;
}

/** Checked as it is typed, and saved on Return or on leaving the field. Escape puts the old value back. */
export function ValueField({ setting, label, note, value, unit, placeholder, rule }: Props): VNode {
  const id = useId();
  const [draft, setDraft] = useState<string>();
  const typed = draft === undefined ? undefined : valueOf(draft, unit !== undefined);
  const describe = (error: unknown): string =>
    rule && error instanceof CommandError && error.code === 'invalid_arguments'
      ? `Enter ${rule}.`
      : errorMessage(error);
  const [problem, setProblem] = useValidation(setting, typed, describe);

  function save(): void {
    if (draft === undefined) return;
    send('settings.set', { key: setting, value: typed }).then(
      () => setDraft((now) => (now === draft ? undefined : now)),
      (error) => setProblem(describe(error)),
    );
  }

  const below = (
    <span id={`${id}-note`}>
      <Problem>{problem}</Problem>
      {!problem && note}
    </span>
  );
  return (
    <Row title={<label for={id}>{label}</label>} note={below}>
      <input
        id={id}
        class={unit === undefined ? 'address' : 'number'}
        value={draft ?? String(value ?? '')}
        placeholder={placeholder}
        aria-invalid={problem !== ''}
        aria-describedby={`${id}-note`}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onBlur={save}
        onKeyDown={({ key }) => {
          if (key === 'Enter') save();
          if (key === 'Escape') setDraft(undefined);
        }}
      />
      {unit && <span class="unit soft">{unit}</span>}
    </Row>
  );
}
