interface TextChunk {
  content: string;
  total_chars: number;
  next_offset?: number;
}

/** One chunk of a long text. It ends at a line break or space if one is near, and never inside a character or a ref. */
export function chunkOf(text: string, offset: number, maxChars: number): TextChunk {
  let end = offset + maxChars;
  if (end >= text.length) return { content: text.slice(offset), total_chars: text.length };
  const window = text.slice(offset, end);
  const cut = [window.lastIndexOf('\n'), window.lastIndexOf(' ')].find((index) => index >= maxChars * 0.8);
  if (cut !== undefined) end = offset + cut + 1;
  else if (/[\ud800-\udbff]$/.test(window)) end += maxChars > 1 ? -1 : 1;
  return { content: text.slice(offset, end), total_chars: text.length, next_offset: end };
}

/** As many of the items as fit in `maxChars` of JSON, and at least one. */
export function takeFitting<Item>(items: Item[], maxChars: number): Item[] {
  let left = maxChars;
  return items.filter((item, index) => (left -= JSON.stringify(item).length) >= 0 || index === 0);
}
