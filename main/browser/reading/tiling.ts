/** Chromium sometimes captures a page before resizing it as asked, and fills the rest by repeating the viewport. */
import { nativeImage } from 'electron';
import type { Box } from '#app/contract/page.ts';

/** The mean difference, out of 255, that JPEG compression causes between two copies of the same pixels. */
const NOISE = 1;

/** Whether the picture repeats itself after one viewport, whose size is given in device pixels. */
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
