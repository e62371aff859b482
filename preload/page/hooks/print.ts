/**
 * Replaces `print()`. Pages expect it to block, and remove what they printed as soon as it returns. So the document is
 * copied synchronously, and the main process prints the copy.
 */
import { ask } from '../dom/channel.ts';
import { replaceBuiltIn } from './replace-built-in.ts';

const LEFT_OUT = /^(script|noscript|template|base|meta|source)$/;
const VOID_TAGS = /^(area|br|col|embed|hr|img|input|link|track|wbr)$/;

function escaped(text: string): string {
  return text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Serializes from the CSSOM, since scripts add rules that are not in the markup. */
function styleOf(sheet: CSSStyleSheet | null): string {
  if (!sheet || sheet.disabled) return '';
  const rules = Array.from(sheet.cssRules, (rule) => rule.cssText).join('\n');
  return `<style media="${escaped(sheet.media.mediaText)}">${rules.replace(/<\//g, '<\\/')}</style>`;
}

function valueOf(field: HTMLInputElement): string {
  // A newly opened window has no isolated world to ask yet, so a copy of the field is checked in this window instead.
  const verdict = ask('is-secret', '', field) ?? askAboutCopy(field);
  return verdict === 'no' && field.type !== 'password' ? field.value : '•'.repeat(field.value.length);
}

function askAboutCopy(field: HTMLInputElement): string | null {
  const copy = document.documentElement.appendChild(document.importNode(field));
  copy.ariaLabel ??= field.labels?.[0]?.textContent ?? null;
  const verdict = ask('is-secret', '', copy);
  copy.remove();
  return verdict;
}

/** A data URL for a canvas, or for an image whose `blob:` URL may be revoked right away. */
function pixelsOf(source: HTMLCanvasElement | HTMLImageElement): string | undefined {
  try {
    const { naturalWidth: width = source.width, naturalHeight: height = source.height } =
      source as Partial<HTMLImageElement>;
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    canvas.getContext('2d')?.drawImage(source, 0, 0);
    return canvas.toDataURL();
  } catch {
    return undefined;
  }
}

/** The attributes that reproduce the element's current state in a copy. */
function stateOf(element: Element): Record<string, string | undefined> {
  const flag = (on: boolean): string | undefined => (on ? '' : undefined);
  const [field, image] = [element as HTMLInputElement, element as HTMLImageElement];
  switch (element.localName) {
    case 'input':
      return { value: valueOf(field), checked: flag(field.checked) };
    case 'iframe': {
      // A cross-origin frame is left empty: if reloaded, it could show a secret that cannot be masked from here.
      const { contentDocument } = element as HTMLIFrameElement;
      return { src: undefined, srcdoc: contentDocument ? copyOf(contentDocument) : '' };
    }
    case 'option':
      return { selected: flag((element as HTMLOptionElement).selected) };
    case 'img':
      return {
        src: (image.currentSrc.startsWith('blob:') && pixelsOf(image)) || image.currentSrc || image.src,
        srcset: undefined,
        loading: undefined,
      };
    case 'canvas':
      return {
        style: `${image.style.cssText};background:url(${pixelsOf(image)}) 0 0/100% 100%;display:inline-block;width:${image.clientWidth || image.width}px;aspect-ratio:${image.width}/${image.height}`,
      };
    default:
      return {};
  }
}

function markupOf(node: Node): string {
  if (node.nodeType === Node.TEXT_NODE) return escaped(node.nodeValue ?? '');
  const element = node as Element;
  const name = element.localName;
  if (node.nodeType !== Node.ELEMENT_NODE || LEFT_OUT.test(name)) return '';
  if (name === 'style') return styleOf((element as HTMLStyleElement).sheet);
  const own = Object.fromEntries(Array.from(element.attributes, (each) => [each.name, each.value]));
  const attributes = Object.entries({ ...own, ...stateOf(element) }).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escaped(value)}"`,
  );
  const start = `<${name}${attributes.join('')}>`;
  if (VOID_TAGS.test(name)) return start;
  const { shadowRoot } = element;
  const shadow = shadowRoot ? `<template shadowrootmode="open">${insideOf(shadowRoot)}</template>` : '';
  const inside =
    name === 'textarea' ? escaped(valueOf(element as HTMLInputElement)) : name === 'canvas' ? '' : insideOf(element);
  return `${start}${shadow}${inside}</${name}>`;
}

function insideOf(parent: Element | Document | ShadowRoot): string {
  const adopted = 'adoptedStyleSheets' in parent ? parent.adoptedStyleSheets : [];
  return [...Array.from(parent.childNodes, markupOf), ...adopted.map(styleOf)].join('');
}

function copyOf(document: Document): string {
  const doctype = document.compatMode === 'CSS1Compat' ? '<!doctype html>' : '';
  return `${doctype}<base href="${escaped(document.baseURI)}">${insideOf(document)}`;
}

function print(view: Window): void {
  view.dispatchEvent(new Event('beforeprint'));
  ask('print', JSON.stringify({ title: view.document.title, html: copyOf(view.document) }));
  view.dispatchEvent(new Event('afterprint'));
}

export function hookPrint(): void {
  replaceBuiltIn(window, 'print', () => print(window));
  // A popup is often written, printed and closed before Perch's scripts run in it.
  replaceBuiltIn(window, 'open', (_args, _self, builtIn) => {
    const popup = builtIn() as Window | null;
    try {
      if (popup?.location.href === 'about:blank') replaceBuiltIn(popup, 'print', () => print(popup));
    } catch {
      // The popup is cross-origin, and gets its own hook.
    }
    return popup;
  });
}
