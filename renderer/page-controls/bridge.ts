import type { BarBridge } from '#app/contract/hand-over.ts';

/** The channel to the main process. The hand-over and recorder preload scripts both expose it as `bar`. */
export const { bar } = window as unknown as { bar: BarBridge };
