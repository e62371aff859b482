import { ask } from '../dom/channel.ts';

const READERS = ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text', 'body'];

/** Reports when the page reads a `no-store` body, since the debugger cannot tell a slow body from an unread one. */
export function watchBodies(): void {
  const noting = <Reader extends () => unknown>(reader: Reader): Reader =>
    new Proxy(reader, {
      apply(target, self: unknown) {
        if (self instanceof Response && /no-store/i.test(self.headers.get('cache-control') ?? ''))
          ask('body-read', self.url);
        return target.call(self);
      },
    });
  for (const name of READERS) {
    const { get, value } = Object.getOwnPropertyDescriptor(Response.prototype, name) as Record<string, () => unknown>;
    Object.defineProperty(Response.prototype, name, get ? { get: noting(get) } : { value: value && noting(value) });
  }
}
