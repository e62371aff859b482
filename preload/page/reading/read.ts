import type { Reading, ReadMode } from '../../../app/contract/page-reading.ts';
import { pickArticle, type Article } from '../article/pick.ts';
import { isField, statesOf, valueOf } from './controls.ts';
import { elementAt, encloses, refOf } from '../dom/elements.ts';
import { isSecret } from '../dom/secrets.ts';
import { faceOf } from '../dom/visibility.ts';
import { markup } from './markup.ts';
import { frameMark, Walk, withoutRefs, type Item } from './walk.ts';
import { printable, shorten } from '../dom/words.ts';

export function read(mode: ReadMode, root: Element | undefined): Reading {
  const whole = (document.documentElement as Element | null) ?? undefined;
  const start = root ?? whole;
  if (!start) return { text: '', gaps: [] };
  if (mode === 'html') return { text: markup(start), gaps: [] };
  if (mode === 'article')
    return readArticle(root ? { roots: sectionOf(root), skip: () => false } : pickArticle(), start);
  const walk = new Walk();
  let text = walk.text(root ? sectionOf(root) : [start]);
  if (mode === 'a11y') text = list(walk.items, controlLine);
  else if (mode === 'outline') text = list(walk.items, outlineLine);
  else if (root && isField(root) && !isSecret(root) && valueOf(root).includes('\n'))
    text = `${text.replace(/ ="[^]*/, ']')}\n${printable(valueOf(root))}`;
  else if (root && isField(root) && text.includes('(cut from')) text = printable(valueOf(root));
  return { text, gaps: [...walk.gaps] };
}

function readArticle(article: Article | undefined, whole: Element): Reading {
  const walk = new Walk(article?.skip);
  const text = walk.text(article?.roots ?? [whole]);
  return { text, gaps: [...(article ? [] : ['No article was found, so this is the whole page.']), ...walk.gaps] };
}

/** A heading, or a term, stands for what follows it up to the next of its rank. */
function sectionOf(root: Element): Element[] {
  const rank = /^h([1-6])$/.exec(root.localName)?.[1];
  if (!rank && root.localName !== 'dt') return [root];
  const ends = rank ? ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].slice(0, Number(rank)).join() : 'dd + dt';
  let first = root;
  // Some sites wrap a heading together with its anchor or edit link.
  while (
    first.parentElement &&
    first.parentElement !== document.body &&
    !first.parentElement.querySelector('p, ul, ol, table') &&
    first.parentElement.textContent.length < root.textContent.length + 20
  ) {
    first = first.parentElement;
  }
  const section = [first];
  for (
    let next = first.nextElementSibling;
    next && !next.matches(ends) && !next.querySelector(`:scope > :is(${rank ? ends : 'h1'})`);
    next = next.nextElementSibling
  ) {
    section.push(next);
  }
  return section;
}

function list(items: Item[], line: (item: Item) => string | undefined): string {
  return items.flatMap((item) => (item.kind === 'frame' ? frameMark(item.element) : (line(item) ?? []))).join('\n');
}

function controlLine({ element, kind, role, name }: Item): string | undefined {
  if (kind !== 'control') return undefined;
  const states = statesOf(element);
  if (isCovered(faceOf(element) ?? element, element)) states.push('covered');
  return [role, ...(name ? [`"${shorten(withoutRefs(name), 120)}"`] : []), ...states, refOf(element)].join(' ');
}

function isCovered(face: Element, control: Element): boolean {
  const box = face.getClientRects()[0];
  const hit =
    box && box.bottom > 0 && box.top < innerHeight ? elementAt(box.x + box.width / 2, box.y + box.height / 2) : null;
  if (!hit) return document.querySelector('dialog:modal')?.contains(control) === false;
  return !encloses(face, hit) && !encloses(hit, face) && hit.closest('label')?.control !== control;
}

function outlineLine({ element, kind, role, name }: Item): string | undefined {
  if (kind === 'heading') return `${role} ${shorten(withoutRefs(name).replace(/[[\]]/g, ''), 120)} ${refOf(element)}`;
  return kind === 'landmark' ? `${role} ${name && `"${name}" `}${refOf(element)}` : undefined;
}
