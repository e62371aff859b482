import { shadowOf, treesOf } from '../dom/elements.ts';
import { isSecret } from '../tree/secrets.ts';
import { printable } from '../dom/words.ts';
import { secretAttributeTest } from '../tree/secret-attributes.ts';

const LONG_DATA = /\b(data:[\w/+.-]*[;,][^\s"'<>)]{60})[^\s"'<>)]{200,}/g;

/** An element's HTML, including shadow trees, with secrets removed and long `data:` URLs truncated. */
export function markup(root: Element): string {
  const trees = [...treesOf(root)];
  const shadowRoots = trees.filter((tree) => tree instanceof ShadowRoot);
  let html = root.outerHTML;
  if (shadowRoots.length > 0 && (shadowOf(root) || root.firstChild))
    html = `${startTag(root)}${root.getHTML({ shadowRoots })}</${root.localName}>`;
  const isSecretAttribute = secretAttributeTest();
  if (isSecretAttribute) {
    for (const element of [root, ...trees.flatMap((tree) => [...tree.querySelectorAll('*')])]) {
      if (element instanceof HTMLTextAreaElement && isSecret(element))
        html = html.replaceAll(element.outerHTML, () => `${startTag(element)}</textarea>`);
      const secret = element.getAttributeNames().filter((name) => isSecretAttribute(element, name));
      if (secret.length > 0) html = html.replaceAll(startTag(element), () => startTag(element, secret));
    }
  }
  return printable(html).replace(LONG_DATA, '$1…');
}

let inert: Document | undefined;

function startTag(element: Element, without: string[] = []): string {
  // Cloning within the page's document would run a custom element's constructor or fetch an image.
  const copy = (inert ??= document.implementation.createHTMLDocument()).importNode(element, false);
  for (const name of without) copy.removeAttribute(name);
  return copy.outerHTML.replace(/<\/[^<>"]*>$/, '');
}
