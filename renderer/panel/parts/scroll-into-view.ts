/** Used as a `ref`, it scrolls the element into view when the element appears. */
export function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
