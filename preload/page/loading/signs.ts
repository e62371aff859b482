/** Detects loading indicators and loading screens. */
import { flatChildren, elementAt, encloses, selfAndAncestors } from '../dom/elements.ts';
import { fillsWindow } from '../tree/dialogs.ts';
import { isSeen } from '../tree/seen.ts';
import { oneLine } from '../dom/words.ts';

const WAITING =
  '(?:loading|please wait|one moment|just a (?:moment|sec(?:ond)?)|redirecting|initiali[sz]ing|signing (?:you )?in|fetching|starting|connecting|preparing|chargement|cargando|carregando|caricamento|wird geladen|lädt|laden|bitte warten|загрузка|読み込み中|加载中|載入中|正在加载|로딩 ?중)';
/** Matches "Loading", "Loading your inbox..." and "Loading maps 3/8", but not "Loading docks". */
export const LOADING_TEXT = new RegExp(
  `^[^\\p{L}]*${WAITING}(?:[^\\p{L}]*(?:${WAITING}[^\\p{L}]*)?|.{0,40}(?:…|\\.\\.\\.|\\d ?(?:%|(?:/|of) ?\\d))[^\\p{L}]*(?:${WAITING}[^\\p{L}]*)?| (?:data|page|app|content|results))$`,
  'iu',
);
export const UNDER_WAY = /…|\.\.\.|\d ?(%|(\/|of) ?\d)/;
export const LOADING_SIGN =
  '[aria-busy=true]:not(body, html), progress:not([value]), [role=progressbar]:not([aria-valuenow]), :is([class*=spinner i], [class*=skeleton i], [class~=loader], [class~=loading], #loader, #spinner, #loading):not(body, html)';
const PROGRESS_BAR = 'progress, [role=progressbar]';
const CONTROL = 'a[href], button, input, select, textarea, iframe, video';
/** A loading screen may have a logo, a tip and a Cancel button. Anything with more is a dialog or the app itself. */
const MAX = { chars: 200, elements: 80, controls: 1 };

export interface LoadingScreen {
  text: string;
  /** It is opaque, and its text says that the page is loading. */
  hidesAll: boolean;
}

/** Finds a loading overlay that covers the whole page, whatever is rendered beneath it. */
export function loadingScreen(): LoadingScreen | undefined {
  const [x, y] = [innerWidth / 2, innerHeight / 2];
  const above = [...selfAndAncestors(elementAt(x, y))];
  const cover = [...above, ...document.elementsFromPoint(x, y)].find(
    (each) => each.matches('dialog:modal') || fillsWindow(each),
  );
  if (!cover || !isSeen(cover)) return undefined;
  // The indicator may be a separate box in front of an empty backdrop.
  const box = above.findLast((each) => !encloses(each, cover));
  const parts = partsOf(box && !encloses(cover, box) ? [cover, box] : [cover]);
  if (!parts) return undefined;
  const { elements, texts } = parts;
  const bars = elements.filter((each) => each.matches(PROGRESS_BAR));
  const text = [...texts, ...bars.map((bar) => bar.ariaValueNow ?? bar.getAttribute('value'))].join(' ');
  const hasLoadingText = [...texts, texts.join(' ')].some((each) => LOADING_TEXT.test(each));
  const hasIndicator =
    !/\p{L}/u.test(text) &&
    (bars.length > 0 || elements.some((each) => each.matches(LOADING_SIGN)) || UNDER_WAY.test(text));
  if (!hasLoadingText && !hasIndicator) return undefined;
  const { backgroundColor, opacity } = getComputedStyle(cover);
  return { text, hidesAll: hasLoadingText && opacity === '1' && backgroundColor.startsWith('rgb(') };
}

/** The displayed elements and text under `roots`, or `undefined` if there are too many for a loading screen. */
function partsOf(roots: Element[]): { elements: Element[]; texts: string[] } | undefined {
  const elements = [...roots];
  const texts: string[] = [];
  for (const element of elements) {
    for (const child of element.localName === 'svg' ? [] : flatChildren(element)) {
      if (child instanceof Text && /\S/.test(child.data)) texts.push(oneLine(child.data));
      else if (child instanceof Element && getComputedStyle(child).display !== 'none') elements.push(child);
      if (elements.length > MAX.elements) return undefined;
    }
  }
  const controls = elements.filter((each) => each.matches(CONTROL));
  return texts.join().length > MAX.chars || controls.length > MAX.controls ? undefined : { elements, texts };
}
