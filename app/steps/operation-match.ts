/** Compares a write's operation, such as `POST https://shop.example/products/…`, with one that a recipe has saved. */

/** In the saved operation, `…` stands for a parameter's value. */
export function isOperation(saved: string, operation: string): boolean {
  const pattern = saved
    .split('…')
    .map((part) => RegExp.escape(part))
    .join('[^"]*?');
  return new RegExp(`^${pattern}$`).test(operation) && saved.split('/').length === operation.split('/').length;
}

/** A looser match: one segment of a long path may differ, since it may be a record's name that is no parameter. */
export function isLikeOperation(saved: string, operation: string): boolean {
  const [wanted = [], found = []] = [saved, operation].map((each) => each.replace(/ by ".*/, '').split(/(?=[/ ])/));
  const differing = wanted.filter((part, index) => !isOperation(part, found[index] ?? ''));
  const segments = wanted.filter((part) => part.startsWith('/')).length - 2;
  return (
    wanted.length === found.length &&
    differing.every((part) => part.startsWith('/')) &&
    differing.length <= Number(segments > 1)
  );
}
