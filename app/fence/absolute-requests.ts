import { Transform } from 'node:stream';

const END_OF_HEAD = '\r\n\r\n';

/**
 * Rewrites the browser's `GET /a` as `GET http://host/a`, the form that an HTTP proxy expects for plain HTTP. A tunnel
 * would not do, since most company proxies allow one only to port 443. Chromium gives every HTTP/1 body a length.
 */
export function absoluteRequests(origin: string): Transform {
  let buffered = Buffer.alloc(0);
  let bodyLeft = 0;
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      buffered = Buffer.concat([buffered, chunk]);
      while (buffered.length > 0) {
        if (bodyLeft > 0) {
          const body = buffered.subarray(0, bodyLeft);
          this.push(body);
          bodyLeft -= body.length;
          buffered = buffered.subarray(body.length);
          continue;
        }
        const end = buffered.indexOf(END_OF_HEAD);
        if (end < 0) break;
        const head = buffered.toString('latin1', 0, end);
        buffered = buffered.subarray(end + END_OF_HEAD.length);
        if (!/^\S+ \//.test(head) || /\r\ntransfer-encoding:/i.test(head))
          return done(new Error('not a plain request'));
        bodyLeft = Number(/\r\ncontent-length: *(\d+)/i.exec(head)?.[1] ?? 0);
        this.push(head.replace(' /', () => ` ${origin}/`) + END_OF_HEAD, 'latin1');
      }
      done();
    },
  });
}
