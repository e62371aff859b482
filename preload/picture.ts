/** Renders a downloaded image. Chromium's decoders run here, in a sandboxed process without network access. */
import { LIMITS } from '#app/contract/limits.ts';
import { answerWith, jpegOf } from './drawing/picture-reply.ts';

answerWith(async (request) => {
  // Only SVG needs a declared type. Chromium detects the other formats from their bytes.
  const type = /^\s*</.test(new TextDecoder().decode(request.bytes.subarray(0, 200))) ? 'image/svg+xml' : '';
  const image = new Image();
  const blob = new Blob([request.bytes], { type });
  image.src = URL.createObjectURL(blob);
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  const { naturalWidth: width, naturalHeight: height } = image;
  if (width * height > LIMITS.picturePixels) return 'too-large';
  // Unlike an <img>, `createImageBitmap` rejects a truncated file.
  return jpegOf(type ? image : await createImageBitmap(blob), { width, height }, request);
});
