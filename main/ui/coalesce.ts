/** Gives a request that runs once, `delayMs` after the first of any number. Between requests it holds no timer. */
export function coalesce(delayMs: number, run: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      run();
    }, delayMs);
  };
}
