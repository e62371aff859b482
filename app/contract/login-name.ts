import type { LoginView } from './sessions.ts';

/** Its host and port, as lists show it. */
export function loginName({ site, origin }: Pick<LoginView, 'site' | 'origin'>): string {
  return origin?.replace(/^https?:\/\//, '') ?? site;
}
