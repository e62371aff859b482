import type { RecorderBridge } from '#app/contract/recording.ts';

export const { bar: recorder } = window as unknown as { bar: RecorderBridge };
