import { FRAME_MARK, REF_MARK } from '../../../app/contract/page.ts';
import { watchTree } from '../loading/activity.ts';
import { customRoleOf, isField, MAX_NAME_CHARS, nameOf, NATIVE_CONTROLS, roleOf, statesOf } from './controls.ts';
import { drawnEditorText, editorInput, isEditor, wholeEditorText } from '../dom/editors.ts';
import { drawnChildren, idOf, isFrame, refOf, shadowOf } from '../dom/elements.ts';
import { formulaOf, generatedText, Grid, isSetApart, inDrawnOrder } from './layout.ts';
import { Lines } from './markdown.ts';
import { faceOf, hidesSubtree, hidesText, isOverlaidField } from '../dom/visibility.ts';
import { oneLine, printable, shorten } from '../dom/words.ts';

const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'title', 'desc', 'defs', 'datalist']);
const LANDMARKS: Record<string, string> = {
  nav: 'navigation',
  main: 'main',
  header: 'banner',
  footer: 'contentinfo',
  aside: 'complementary',
  form: 'form',
  table: 'table',
  dialog: 'dialog',
  article: 'article',
  search: 'search',
};
const LANDMARK_ROLES = new Set([...Object.values(LANDMARKS), 'region', 'alertdialog', 'grid']);
const PHRASING = new Set('a b button code em i img input label select small span strong svg time'.split(' '));
const MAX_ELEMENTS = 400_000;
/** A clickable thing with more text than this is a container, whose content is laid out as usual. */
const MAX_CLICKABLE_CHARS = 200;

/** A control, heading, landmark or frame, for the modes that list those. */
export interface Item {
  element: Element;
  kind: 'control' | 'heading' | 'landmark' | 'frame';
  role: string;
  name: string;
}

interface Context {
  out: Lines;
  cursor: string;
  listDepth: number;
  inControl: boolean;
  /** Its parent lays its children out side by side. */
  inRow: boolean;
}

export function frameMark(element: Element): string {
  return `${FRAME_MARK}${idOf(element)}${FRAME_MARK}`;
}

/** One pass over what a person would see, in reading order. */
export class Walk {
  readonly items: Item[] = [];
  readonly gaps = new Set<string>();
  readonly #generated = generatedText();
  /** Given only for an article, whose links are plain words. */
  readonly #skip?: (element: Element) => boolean;
  #visited = 0;

  constructor(skip?: (element: Element) => boolean) {
    this.#skip = skip;
  }

  text(roots: Element[]): string {
    const out = new Lines();
    for (const root of roots) {
      const cursor = root.parentElement ? getComputedStyle(root.parentElement).cursor : '';
      this.#element(root, { out, cursor, listDepth: 0, inControl: false, inRow: false });
    }
    return out.toString();
  }

  #element(element: Element, context: Context): void {
    const tag = element.localName;
    if (UNREAD.has(tag) || this.#skip?.(element)) return;
    if (++this.#visited > MAX_ELEMENTS)
      return void this.gaps.add(
        `The page has over ${MAX_ELEMENTS} elements; the rest is left out. Read a part with selector.`,
      );
    const style = getComputedStyle(element);
    const { display, cursor } = style;
    if (hidesSubtree(element, style, display) && (display === 'none' || !isOverlaidField(element))) return;
    const { out } = context;
    if (tag === 'br') return out.break();

    const block = !/^(inline|contents|ruby|math)/.test(display) && !(context.inRow && PHRASING.has(tag));
    const edge = (): void =>
      block ? out.break() : display === 'inline' || display === 'contents' ? undefined : out.add(' ');
    const inRow = display.endsWith('flex') && style.flexDirection === 'row';
    const inner = cursor === context.cursor && inRow === context.inRow ? context : { ...context, cursor, inRow };
    const role =
      roleOf(element) ??
      (context.inControl || tag === 'body' || tag === 'html' || tag === 'canvas'
        ? undefined
        : customRoleOf(element, cursor, context.cursor));
    edge();
    if (isEditor(element)) this.#editor(element, out);
    else if (role && !(this.#skip && /^(link|clickable)$/.test(role)) && style.visibility === 'visible')
      this.#control(element, role, style, inner);
    else this.#structure(element, style, display, inner);
    edge();
    if (display === 'inline' && isSetApart(element, style)) out.add(' ');
  }

  #structure(element: Element, style: CSSStyleDeclaration, display: string, context: Context): void {
    const { out } = context;
    const tag = element.localName;
    const stated = element.getAttribute('role');
    const landmark = stated && LANDMARK_ROLES.has(stated) ? stated : LANDMARKS[tag];
    if (landmark)
      this.items.push({ element, kind: 'landmark', role: landmark, name: oneLine(element.ariaLabel ?? '') });
    const drawn = (): boolean => style.visibility === 'visible';

    if (landmark?.endsWith('dialog') && drawn()) {
      out.verbatim(`[dialog ${refOf(element)}]`);
    } else if (isFrame(element)) {
      if (!drawn() || element.clientWidth < 2 || element.clientHeight < 2) return;
      this.items.push({ element, kind: 'frame', role: 'frame', name: '' });
      return out.verbatim(frameMark(element));
    } else if (/^(img|svg|canvas|video|audio|embed|object)$/.test(tag)) {
      if (drawn()) this.#picture(element, context);
      if (tag !== 'svg') return;
    } else if (/^h[1-6]$/.test(tag) || stated === 'heading') {
      const mark = '#'.repeat(Math.min(6, Number(element.ariaLevel ?? tag[1]) || 2));
      const name = this.#flat(element, style, context);
      if (!name) return;
      this.items.push({ element, kind: 'heading', role: mark, name });
      out.lead(`${mark} `);
      return out.add(name);
    } else if (tag === 'pre' && drawn()) {
      return this.#preformatted(element as HTMLElement, style, context);
    } else if (
      (display === 'table-row' || stated === 'row') &&
      !out.flat &&
      !element.querySelector('table, pre, h1, h2, h3, iframe')
    ) {
      return this.#row(element, context);
    } else if (tag === 'label' && this.#label(element as HTMLLabelElement, context)) {
      return;
    } else if (tag === 'li' && display === 'list-item') {
      const list = element.parentElement;
      const bullet = list instanceof HTMLOListElement ? `${this.#ordinal(element, list)}.` : '-';
      out.lead(`${'  '.repeat(context.listDepth)}${bullet} `);
      this.#children(element, style, { ...context, listDepth: context.listDepth + 1 });
      out.break();
      return out.lead('');
    } else if (tag === 'progress' || tag === 'meter') {
      const { value, max } = element as HTMLProgressElement;
      return out.add(`[${tag} ${element.hasAttribute('value') ? `${value} of ${max}` : 'busy'}]`);
    } else if (tag === 'math') {
      return out.add(drawn() ? oneLine(element.getAttribute('alttext') ?? formulaOf(element)) : '');
    }
    const struck = style.textDecorationLine === 'line-through';
    if (struck) out.add('~~');
    else if (tag === 'sup') out.add('^');
    this.#children(element, style, context);
    if (struck) out.add('~~');
  }

  readonly #ordinals = new Map<Element, number>();

  #ordinal(item: Element, list: HTMLOListElement): number {
    const ordinal = (item as HTMLLIElement).value || (this.#ordinals.get(list) ?? list.start - 1) + 1;
    this.#ordinals.set(list, ordinal);
    return ordinal;
  }

  #children(element: Element, style: CSSStyleDeclaration, context: Context): void {
    const shadow = shadowOf(element);
    if (shadow) watchTree(shadow);
    const folded = element instanceof HTMLDetailsElement && !element.open;
    let hidden: boolean | undefined;
    const { children, isPartial } = inDrawnOrder(element, drawnChildren(element));
    if (isPartial) this.gaps.add('A long list draws only its rows in view. web_scroll one of them for more.');
    const [before = '', after = ''] = this.#generated.get(element) ?? [];
    context.out.add(before);
    for (const child of children) {
      if (folded && child.nodeName !== 'SUMMARY') continue;
      if (child.nodeType === Node.ELEMENT_NODE) this.#element(child as Element, context);
      else if (child.nodeType === Node.TEXT_NODE) {
        const { data } = child as Text;
        if (!/\S/.test(data)) context.out.add(' ');
        else if ((hidden ??= hidesText(element, style))) continue;
        else if (data.includes('\n') && !context.out.flat && style.whiteSpaceCollapse !== 'collapse')
          context.out.verbatim(printable(data).trimEnd());
        else context.out.add(printable(data.replace(/\s+/g, ' ')));
      }
    }
    context.out.add(after);
  }

  #flat(element: Element, style: CSSStyleDeclaration, context: Context): string {
    const out = new Lines(true);
    this.#children(element, style, { ...context, out });
    return out.toString();
  }

  #control(element: Element, role: string, style: CSSStyleDeclaration, context: Context): void {
    const { out } = context;
    if (isField(element)) return this.#emit(element, role, nameOf(element), out);
    if (role === 'clickable' || role === 'draggable' || role === 'treeitem') {
      const container =
        element.textContent.length > MAX_CLICKABLE_CHARS &&
        oneLine((element as HTMLElement).innerText ?? '').length > MAX_CLICKABLE_CHARS;
      if (
        container ||
        element.matches('tr, h1, h2, h3, h4, dialog') ||
        element.querySelector(`${NATIVE_CONTROLS}, [role], iframe, li`)
      ) {
        // A listener on a container is as a rule there for its children.
        if (role !== 'clickable' || style.cursor === 'pointer')
          this.#emit(element, role, oneLine(element.ariaLabel ?? element.getAttribute('title') ?? ''), out);
        return this.#structure(element, style, style.display, context);
      }
    }
    const shown = this.#flat(element, style, { ...context, inControl: true });
    const label = element.getAttribute('aria-label');
    const symbolic = !/[\p{L}\p{N}]{2}/u.test(shown) || role === 'combobox';
    const name = !shown
      ? nameOf(element)
      : label && symbolic && label !== shown
        ? `${oneLine(label)}: ${shown}`
        : shown;
    if (name || role !== 'clickable' || element.clientWidth > 0) this.#emit(element, role, name, out);
  }

  #emit(element: Element, role: string, name: string, out: Lines): void {
    this.items.push({ element, kind: 'control', role, name });
    const tail = [refOf(element), ...statesOf(element)].join(' ');
    out.add(role === 'link' ? `[${name} ${tail}]` : `[${role} ${name && `"${name}" `}${tail}]`);
  }

  /** Writes a label's words once, as its control's name. False if the label is to be read as plain text. */
  #label(label: HTMLLabelElement, context: Context): boolean {
    const { control } = label;
    const face = control && faceOf(control);
    if (!face || !isField(control)) return false;
    const name = nameOf(control);
    const others = [...label.querySelectorAll(NATIVE_CONTROLS)].some((each) => each !== control);
    const words = oneLine(label.innerText);
    const sameWords =
      !others && words.length < MAX_NAME_CHARS && (name.includes(words) || control.localName === 'select');
    if (face === label || (sameWords && label.contains(control)))
      this.#emit(control, roleOf(control) ?? 'field', name, context.out);
    return sameWords;
  }

  readonly #grid = new Grid();

  #row(row: Element, context: Context): void {
    const cells = drawnChildren(row).flatMap((cell) => {
      if (!(cell instanceof Element) || !cell.checkVisibility()) return [];
      const out = new Lines(true);
      this.#element(cell, { ...context, out });
      return { cell, text: out.toString().replaceAll('|', '\\|') };
    });
    const columns = this.#grid.place(row, cells);
    if (cells.some(({ text }) => text)) context.out.add(`| ${columns.join(' | ')} |`);
  }

  #preformatted(pre: HTMLElement, style: CSSStyleDeclaration, context: Context): void {
    const text = printable(pre.innerText);
    if (text.trim() === '' || hidesText(pre, style)) return;
    if (document.contentType === 'text/html') context.out.code(text);
    else context.out.verbatim(text);
    for (const control of pre.querySelectorAll(NATIVE_CONTROLS)) this.#element(control, context);
  }

  #picture(element: Element, { out, inControl }: Context): void {
    const tag = element.localName;
    const name = shorten(oneLine(element.getAttribute('alt') ?? element.ariaLabel ?? ''), MAX_NAME_CHARS);
    if (inControl) return out.add(tag === 'img' && name ? ` ${name} ` : '');
    if (tag === 'img' || tag === 'svg') {
      if (name || element.matches('body > :only-child')) out.add(`[image${name && ` "${name}"`}]`);
    } else if (element.clientWidth > 1) out.add(`[${tag} ${name && `"${name}" `}${refOf(element)}]`);
  }

  #editor(editor: Element, out: Lines): void {
    const whole = wholeEditorText(editor);
    const drawn = whole === null ? drawnEditorText(editor) : { text: whole, whole: true };
    if (!drawn.whole)
      this.gaps.add('A code editor is partial: only its lines in view are here. web_scroll it for more.');
    this.#emit(
      editor,
      drawn.whole ? 'editor' : 'editor (partial)',
      oneLine(editorInput(editor)?.ariaLabel ?? '').slice(0, 40),
      out,
    );
    if (drawn.text) out.code(printable(drawn.text));
  }
}

const NESTED_CONTROL = new RegExp(` ?${REF_MARK}\\d+${REF_MARK}`, 'g');

export function withoutRefs(text: string): string {
  return text.replace(NESTED_CONTROL, '');
}
