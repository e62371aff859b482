import type { Clip } from '#app/contract/page-transfer.ts';

export function isText(type: string): boolean {
  return !type.startsWith('image/');
}

export function blobOf(type: string, content: string): Blob {
  return new Blob([isText(type) ? content : Uint8Array.fromBase64(content.slice(content.indexOf(',') + 1))], { type });
}

export async function clipOf(items: ClipboardItem[]): Promise<Clip> {
  const clip: Clip = {};
  for (const item of items) {
    for (const type of item.types) {
      const blob = await item.getType(type);
      clip[type] = isText(type) ? await blob.text() : `data:${type};base64,${(await blob.bytes()).toBase64()}`;
    }
  }
  return clip;
}
