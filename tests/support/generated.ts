/**
 * The seed and the number of cases of a generated test: few in `npm test`, and many when tests/apps/long-runs.test.ts
 * runs it again. To search further, set SEED and RUNS.
 */
export function seeded(seed: number, { few, many }: { few: number; many: number }) {
  const { SEED = seed, RUNS = process.env.LONG_RUNS ? many : few } = process.env;
  return { seed: Number(SEED), numRuns: Number(RUNS) };
}
