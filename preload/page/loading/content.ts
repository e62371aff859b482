import type { Probe } from '#app/contract/page-loading.ts';
import { flatChildren, isFrame } from '../dom/elements.ts';
import { SURROUNDINGS } from '../structure/main.ts';
import { hidesSubtree } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';
import { LOADING_SIGN, LOADING_TEXT, loadingScreen, UNDER_WAY } from './signs.ts';

const MEDIA = new Set('img canvas svg video audio embed object input textarea select button'.split(' '));
const WIDGET = /^(button|checkbox|combobox|img|radio|slider|spinbutton|switch|textbox)$/;
const SMALLEST_PICTURE_PX = 8;
const LONGEST_SIGN_CHARS = 80;

/** How many more elements to inspect after the first content is found. This keeps the check cheap on huge pages. */
const FURTHER_ELEMENTS = 150;
const SPARSE_CHARS = 200;

/** Classifies what the page shows so far: nothing, a loading indicator, an empty shell, or content. */
export function judgeContent(): Pick<Probe, 'content' | 'partlyLoading' | 'progress' | 'isSparse' | 'isFramed'> {
  if (/^(image|video|audio)\/|\/pdf$/.test(document.contentType))
    return { content: 'some', partlyLoading: false, progress: '', isSparse: false, isFramed: false };
  const seen = { content: false, surroundings: false, loading: false, emptyMain: false, chars: 0, signs: '' };
  let budget = FURTHER_ELEMENTS;
  let hasFrame = false;

  const visit = (element: Element, aside: boolean): void => {
    const style = getComputedStyle(element);
    if (seen.content) budget--;
    if (element.localName === 'noscript' || element === document.head || hidesSubtree(element, style)) return;
    const drawn = style.visibility === 'visible';
    const noteSign = (): void => {
      if (!drawn || (seen.content && !isInView(element))) return;
      seen.loading = true;
      seen.signs += element.textContent.slice(0, LONGEST_SIGN_CHARS);
    };
    if (element.matches(LOADING_SIGN) && oneLine(element.textContent).length < LONGEST_SIGN_CHARS) return noteSign();
    aside ||= element.matches(`${SURROUNDINGS}, h1`);
    const found = (): void => void (seen[aside ? 'surroundings' : 'content'] = true);
    const pictured = MEDIA.has(element.localName) || isFrame(element) || style.backgroundImage.startsWith('url');
    hasFrame ||= drawn && isFrame(element);
    const isWidget = WIDGET.test(element.role ?? '') || element.hasAttribute('contenteditable');
    if (drawn && (pictured || isWidget) && !seen.content && isBigEnough(element)) {
      if (element.localName === 'svg' && element.getAnimations({ subtree: true }).length > 0) noteSign();
      else found();
    }
    seen.emptyMain ||=
      element.matches('main, [role=main], nav ~ :is(#app, #root, #content)') && !/\S/.test(element.textContent);
    for (const child of flatChildren(element)) {
      if (budget < 0) return;
      if (child instanceof Element) visit(child, aside);
      else if (drawn && child instanceof Text && /\S/.test(child.data)) {
        seen.chars += child.length;
        const isSign = child.length < 400 && LOADING_TEXT.test(oneLine(child.data));
        // Next to real content, "Loading" without an ellipsis may well be a heading or a button.
        if (isSign && (!seen.content || UNDER_WAY.test(child.data))) noteSign();
        else if (!(seen.loading && /^[\s.…\d%/]+$/.test(child.data))) found();
      }
    }
  };

  const root = document.documentElement as Element | null;
  if (root) visit(root, false);
  const screen = seen.content || seen.surroundings ? loadingScreen() : undefined;
  const facts = {
    partlyLoading: seen.loading,
    progress: (screen?.text ?? seen.signs).replace(/\D+/g, ' ').trim(),
    isSparse: budget >= 0 && seen.chars < SPARSE_CHARS,
    isFramed: hasFrame && seen.chars === 0,
  };
  if (screen) return { ...facts, content: screen.hidesAll ? 'loading' : 'shell' };
  if (seen.content) return { ...facts, content: 'some' };
  if (!seen.surroundings) return { ...facts, content: seen.loading ? 'loading' : 'none' };
  return { ...facts, content: seen.loading || seen.emptyMain ? 'shell' : 'some' };
}

function isInView(element: Element): boolean {
  const { top, width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && top < innerHeight;
}

function isBigEnough(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width >= SMALLEST_PICTURE_PX && height >= SMALLEST_PICTURE_PX;
}
