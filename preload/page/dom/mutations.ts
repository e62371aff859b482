/** The shared mutation observer for the document and its shadow trees. */
const listeners: ((records: MutationRecord[]) => void)[] = [];

export const mutations = { version: 0, lastAt: 0 };

const observer = new MutationObserver((records) => {
  mutations.version++;
  mutations.lastAt = performance.now();
  for (const listener of listeners) listener(records);
});

export function onMutations(listener: (records: MutationRecord[]) => void): void {
  listeners.push(listener);
}

/** Observing everything slows the parser, so only `type` attributes are watched until parsing ends. */
export function watchDocument(): void {
  observer.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  if (document.readyState === 'loading')
    document.addEventListener('readystatechange', () => watchTree(document), { once: true });
  else watchTree(document);
}

export function watchTree(root: Node): void {
  // Asking for old values implies watching attributes and text.
  observer.observe(root, { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true });
}
