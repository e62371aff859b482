import { chmodSync, lstatSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';

/** Makes the folder, which nobody but the user may open. */
export function claimFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid, mode } = statSync(folder);
  if ([uid, lstatSync(folder).uid].some((owner) => owner !== process.getuid?.()))
    throw new Error(`${folder} belongs to another user.`);
  if ((mode & 0o077) !== 0) chmodSync(folder, 0o700);
}

/** A Unix socket that holds its connections until there is someone to serve them. */
export class SocketListener {
  readonly #server: Server;
  readonly #open = new Set<Socket>();
  #serve?: (socket: Socket) => void;

  /** Only the holder of the single-instance lock may make one, as it replaces whatever is at the path. */
  constructor(path: string) {
    rmSync(path, { force: true });
    this.#server = createServer({ pauseOnConnect: true }, (socket) => {
      this.#open.add(socket);
      socket.on('error', () => socket.destroy()).once('close', () => this.#open.delete(socket));
      this.#serve?.(socket);
    });
    this.#server.listen(path, () => chmodSync(path, 0o600));
  }

  serveWith(serve: (socket: Socket) => void): void {
    this.#serve = serve;
    this.#open.forEach((socket) => serve(socket));
  }

  close(): void {
    this.#server.close();
  }
}
