import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { errorMessage } from '../store.ts';
import { Problem } from './problem.tsx';

interface Props {
  title: string;
  /** The submit button's label. */
  verb: string;
  destructive?: boolean;
  /** `typed` gives a named field's value. If this rejects, the dialog stays open and says why. */
  onSubmit: (typed: (field: string) => string) => Promise<unknown>;
  onClose: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, verb, destructive, onSubmit, onClose, children }: Props): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [problem, setProblem] = useState('');
  const [busy, setBusy] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(form: HTMLFormElement): Promise<void> {
    if (busy) return;
    setBusy(true);
    try {
      await onSubmit((field) => (form.elements.namedItem(field) as HTMLInputElement).value);
      dialog.current?.close();
    } catch (error) {
      setProblem(errorMessage(error));
    } finally {
      setBusy(false);
    }
  }

  return (
    <dialog ref={dialog} aria-labelledby={titleId} onClose={onClose}>
      <form
        onInput={() => setProblem('')}
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        <h2 id={titleId}>{title}</h2>
        {children}
        <Problem>{problem}</Problem>
        <div class="buttons">
          <button type="button" onClick={() => dialog.current?.close()}>
            Cancel
          </button>
          <button class={destructive ? 'danger' : 'primary'} aria-busy={busy}>
            {verb}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** A button for an irreversible action, which asks for confirmation first. */
export function ConfirmButton(props: {
  label: string;
  /** Its name for a screen reader, where several buttons share the label. */
  name?: string;
  disabled?: boolean;
  title: string;
  verb: string;
  onConfirm: () => Promise<unknown>;
  children: ComponentChildren;
}): VNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button aria-label={props.name} disabled={props.disabled} onClick={() => setAsking(true)}>
        {props.label}
      </button>
      {asking && (
        <Dialog
          title={props.title}
          verb={props.verb}
          destructive
          onSubmit={props.onConfirm}
          onClose={() => setAsking(false)}
        >
          <p>{props.children}</p>
        </Dialog>
      )}
    </>
  );
}
