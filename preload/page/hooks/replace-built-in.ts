/** Replaces a built-in function. A proxy keeps its name and native `toString()`, which some sites check. */
export function replaceBuiltIn<Owner extends object, Name extends keyof Owner>(
  owner: Owner | undefined,
  name: Name,
  run: (
    args: Parameters<Extract<Owner[Name], (...args: never[]) => unknown>>,
    self: Owner,
    builtIn: () => unknown,
  ) => unknown,
): void {
  const original = owner?.[name];
  if (!owner || typeof original !== 'function') return;
  owner[name] = new Proxy(original, {
    apply: (target, self: Owner, args) => run(args as never, self, () => Reflect.apply(target, self, args)),
  });
}
