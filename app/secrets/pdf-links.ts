/** Link targets and titles as Chromium writes them: uncompressed, in parentheses or as hexadecimal UTF-16. */
const LINK_OR_TITLE = /(?<=\/(?:URI|Title) )(?:\([^\\)]*(?:\\.[^\\)]*)*\)|<[\dA-F]*>)/g;

function textOf(literal: string): string {
  const inside = literal.slice(1, -1);
  if (literal.startsWith('<')) return new TextDecoder('utf-16be').decode(Buffer.from(inside, 'hex'));
  return inside.replace(/\\(.)/g, '$1');
}

/**
 * Blanks each link and title in a printed PDF that `redact` would change. (An untitled page's title is its URL.) The
 * length is preserved, because a PDF locates its objects by byte offset.
 */
export function withoutSecretLinks(pdf: Buffer, redact: (text: string) => string): Buffer {
  const cleared = pdf.toString('latin1').replace(LINK_OR_TITLE, (literal) => {
    const text = textOf(literal);
    return redact(text) === text ? literal : '()'.padEnd(literal.length);
  });
  return Buffer.from(cleared, 'latin1');
}
