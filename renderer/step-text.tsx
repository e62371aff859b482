import type { VNode } from 'preact';

/** A recipe step's description, with each `‹parameter›` highlighted. */
export function StepText({ text }: { text: string }): VNode {
  return <>{text.split(/‹([^‹›]+)›/).map((part, index) => (index % 2 ? <var key={index}>{part}</var> : part))}</>;
}
