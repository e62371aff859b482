/** Whether following either link does just the same, as where a page repeats its bar of actions at its foot. */
export function isSameLink(one: Element, other: Element): boolean {
  if (!(one instanceof HTMLAnchorElement) || one.outerHTML !== other.outerHTML) return false;
  // A link that leads nowhere is worked by a script, which may go by where it stands.
  return one.protocol.startsWith('http') && one.href.split('#')[0] !== location.href.split('#')[0];
}
