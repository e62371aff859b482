import { ipcRenderer } from 'electron';
import type { DrawnPicture, PictureRequest } from '#app/contract/files.ts';

export function answerWith(draw: (request: PictureRequest) => Promise<DrawnPicture>): void {
  ipcRenderer.once('picture:draw', (_event, request: PictureRequest) => {
    void draw(request)
      .catch((): DrawnPicture => 'unreadable')
      .then((picture) => ipcRenderer.send('picture:drawn', picture));
  });
}

/** Encodes the image as a JPEG on white, scaled down until it fits the size limits of a screenshot. */
export function jpegOf(
  source: CanvasImageSource,
  { width, height }: { width: number; height: number },
  { sidePx, maxBytes }: PictureRequest,
): Extract<DrawnPicture, { jpeg: string }> {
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
