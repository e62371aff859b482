/** Whether two links are interchangeable, as when a page repeats its action bar at the bottom. */
export function isSameLink(one: Element, other: Element): boolean {
  if (!(one instanceof HTMLAnchorElement) || one.outerHTML !== other.outerHTML) return false;
  // A link with no real destination is handled by a script, whose behaviour may depend on the link's position.
  return one.protocol.startsWith('http') && one.href.split('#')[0] !== location.href.split('#')[0];
}
