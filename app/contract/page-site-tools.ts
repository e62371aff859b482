/** Names the symbol of a method on `modelContext` that waits for all that the page gave to `waitForToolsUntil`. */
export const TOOLS_READY = 'perch.toolsReady';
/** How long each of those is waited for, as in Chrome. */
export const TOOLS_READY_MS = 10_000;
