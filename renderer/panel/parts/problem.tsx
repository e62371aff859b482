import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/**
 * An inline error message, which scrolls into view when it appears. Keep it mounted with no text when there is no
 * error: screen readers announce a change to an alert more reliably than a new one.
 */
export function Problem({ id, children: text }: { id?: string; children?: string | false }): VNode {
  const element = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (text) element.current?.scrollIntoView({ block: 'nearest' });
  }, [text]);
  return (
    <span ref={element} id={id} class="problem selectable" role="alert">
      {text || undefined}
    </span>
  );
}
