import type { LoginView } from './sessions.ts';

/** Its host and port, as lists show it. */
export function loginName({ site, origin }: LoginView): string {
  return origin?.replace(/^https?:\/\//, '') ?? site;
}
