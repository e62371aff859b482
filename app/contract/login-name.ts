import type { LoginView } from './sessions.ts';

/** A login's display name: its host and port. */
export function loginName({ site, origin }: Pick<LoginView, 'site' | 'origin'>): string {
  return origin?.replace(/^https?:\/\//, '') ?? site;
}
