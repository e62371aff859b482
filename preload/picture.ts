/** Draws a downloaded picture. Chromium's decoders run here, in a sandboxed process that has no network. */
import { ipcRenderer } from 'electron';
import type { DrawnPicture, PictureRequest } from '../app/contract/files.ts';
import { LIMITS } from '../app/contract/limits.ts';

async function draw({ bytes, sidePx, maxBytes }: PictureRequest): Promise<DrawnPicture> {
  // Every other kind is told from its bytes.
  const type = /^\s*</.test(new TextDecoder().decode(bytes.subarray(0, 200))) ? 'image/svg+xml' : '';
  const image = new Image();
  const blob = new Blob([bytes], { type });
  image.src = URL.createObjectURL(blob);
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror }));
  const { naturalWidth: width, naturalHeight: height } = image;
  if (width * height > LIMITS.picturePixels) return 'too-large';
  // Unlike an image, a bitmap is not made of half a file.
  const source = type ? image : await createImageBitmap(blob);
  for (let scale = Math.min(1, sidePx / Math.max(width, height)); ; scale *= 0.75) {
    const size = { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
    const canvas = Object.assign(document.createElement('canvas'), size);
    const context = Object.assign(canvas.getContext('2d') as CanvasRenderingContext2D, {
      fillStyle: 'white',
      imageSmoothingQuality: 'high',
    });
    context.fillRect(0, 0, size.width, size.height);
    context.drawImage(source, 0, 0, size.width, size.height);
    const [, jpeg = ''] = canvas.toDataURL('image/jpeg', 0.8).split(',');
    if (jpeg.length <= maxBytes) return { jpeg, ...size, scale };
  }
}

ipcRenderer.once('picture:draw', (_event, request: PictureRequest) => {
  void draw(request)
    .catch((): DrawnPicture => 'unreadable')
    .then((picture) => ipcRenderer.send('picture:drawn', picture));
});
