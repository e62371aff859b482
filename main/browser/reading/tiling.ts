/** Chromium now and then captures a page before it has grown to the size asked for, and repeats the view to fill the rest. */
import { nativeImage } from 'electron';
import type { Box } from '#app/contract/page.ts';

/** Of 255: what JPEG does to two copies of one thing. */
const NOISE = 1;

/** Whether the picture begins again where a view of this size, in the screen's pixels, ends. */
export function looksTiled(jpeg: string, view: Pick<Box, 'width' | 'height'>): boolean {
  const image = nativeImage.createFromBuffer(Buffer.from(jpeg, 'base64'));
  const whole = image.getSize();
  const repeatsAt = (x: number, y: number): boolean => {
    const size = { width: Math.min(view.width, whole.width - x), height: Math.min(view.height, whole.height - y) };
    if (size.width < 1 || size.height < 1) return false;
    const first = image.crop({ x: 0, y: 0, ...size }).toBitmap();
    const second = image.crop({ x, y, ...size }).toBitmap();
    let allowance = NOISE * first.length;
    return first.every((value, index) => (allowance -= Math.abs(value - (second[index] ?? 0))) > 0);
  };
  return repeatsAt(0, view.height) || repeatsAt(view.width, 0);
}
