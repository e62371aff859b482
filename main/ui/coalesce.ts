/** Returns a function that schedules `run` for `delayMs` later. Further calls in that time share the one run. */
export function coalesce(delayMs: number, run: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      run();
    }, delayMs);
  };
}
