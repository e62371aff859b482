import type { BarBridge } from '#app/contract/hand-over.ts';

export const { bar } = window as unknown as { bar: BarBridge };
