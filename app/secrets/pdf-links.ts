/** As Chromium writes them: outside any stream, between parentheses or as UTF-16 in hexadecimal. */
const LINK_OR_TITLE = /(?<=\/(?:URI|Title) )(?:\([^\\)]*(?:\\.[^\\)]*)*\)|<[\dA-F]*>)/g;

function textOf(written: string): string {
  const inside = written.slice(1, -1);
  if (written.startsWith('<')) return new TextDecoder('utf-16be').decode(Buffer.from(inside, 'hex'));
  return inside.replace(/\\(.)/g, '$1');
}

/**
 * A printed page keeps its links' addresses and its title, which is its own address if it has none. Those that `cut`
 * would change are emptied. Each keeps its length, because a PDF finds its parts by their offsets.
 */
export function withoutSecretLinks(pdf: Buffer, cut: (text: string) => string): Buffer {
  const cleared = pdf.toString('latin1').replace(LINK_OR_TITLE, (written) => {
    const text = textOf(written);
    return cut(text) === text ? written : '()'.padEnd(written.length);
  });
  return Buffer.from(cleared, 'latin1');
}
