/** The symbol key of a `modelContext` method that waits for every promise the page passed to `waitForToolsUntil`. */
export const TOOLS_READY = 'perch.toolsReady';
/** The timeout for each of those promises, as in Chrome. */
export const TOOLS_READY_MS = 10_000;
