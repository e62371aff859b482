/** Finds a page's main content, even if it has no <main>. */
import { childNodesOf, outermost, type PageNode } from '../tree/node.ts';
import { textOf } from '../tree/text.ts';

export const SURROUNDINGS =
  'nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo], [role=complementary]';
const MAIN_NAME = /(^|\s)((page|site|app)[-_]?)?(main|content|main[-_]?content)(\s|$)/i;
const SIDE_NAME = /(^|[\s_-])(nav(bar|igation)?|menu|side(bar)?|header|footer|top(bar)?)(\s|$)/i;

const namesOf = ({ element }: PageNode): string => `${element.id} ${element.getAttribute('class') ?? ''}`;

function isSide(node: PageNode): boolean {
  const linked = outermost(node, ({ control }) => control?.role === 'link').map(textOf);
  const isLinks = linked.length > 1 && linked.join(' ').length > 0.8 * textOf(node).length;
  return isLinks || node.element.matches(SURROUNDINGS) || SIDE_NAME.test(namesOf(node));
}

export function mainsIn(page: PageNode): PageNode[] {
  const stated = outermost(page, ({ tag, role, shown }) => shown && (tag === 'main' || role === 'main'));
  if (stated.length > 0) return stated;
  const named = outermost(page, (node) => node.tag !== 'body' && MAIN_NAME.test(namesOf(node)) && textOf(node) !== '');
  const [only, other] = named.filter(({ element }) => !element.closest(SURROUNDINGS));
  return only && !other ? [only] : withoutSides(page);
}

function withoutSides(node: PageNode): PageNode[] {
  const worded = childNodesOf(node).filter((child) => child.hasControl || child.control || textOf(child) !== '');
  const [only] = worded;
  if (node.children.some((child) => typeof child === 'string' && /\S/.test(child))) return [node];
  if (worded.length === 1 && only) return withoutSides(only);
  const kept = worded.filter((child) => !isSide(child));
  if (kept.length === worded.length || kept.length === 0) return [node];
  return kept.length === 1 && kept[0] && childNodesOf(kept[0]).some(({ element }) => element.matches(SURROUNDINGS))
    ? withoutSides(kept[0])
    : kept;
}
