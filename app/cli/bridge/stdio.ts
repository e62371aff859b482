import { LIMITS } from '#app/contract/limits.ts';
import type { Home } from '#app/files/home.ts';
import { readLines } from '../link/lines.ts';
import { errorLine, idFromEnds, INVALID_REQUEST } from './messages.ts';
import { Relay } from './relay.ts';

/** A script may close its end and still read the answers. The first answer also waits for the app to start. */
const LAST_ANSWER_WAIT_MS = 1500;
const FIRST_ANSWER_WAIT_MS = 10_000;

/** Serves MCP on stdin and stdout, and resolves when the client has gone. */
export function relayStdio(home: Home): Promise<void> {
  return new Promise((resolve) => {
    let inputEnded = false;
    let lastWait: NodeJS.Timeout | undefined;
    const windDown = (): void => {
      inputEnded = true;
      clearTimeout(lastWait);
      const waitMs = relay.greeted && relay.isConnected ? LAST_ANSWER_WAIT_MS : FIRST_ANSWER_WAIT_MS;
      lastWait = setTimeout(resolve, waitMs);
      // Ending in the middle of a start could leave its lock behind, which would hold up the next start for seconds.
      if (!relay.owesAnswers) void relay.firstAttempt.then(() => setTimeout(resolve));
    };
    const toClient = (line: string): void => {
      process.stdout.write(`${line}\n`);
      if (inputEnded) windDown();
    };
    const relay = new Relay(home, toClient);

    readLines(process.stdin, (line) => relay.fromClient(line), {
      maxBytes: LIMITS.messageMiB * 1024 * 1024,
      onTooLong(head, tail) {
        const message = `That message is longer than ${LIMITS.messageMiB} MiB, so Perch did not read it. Send less.`;
        toClient(errorLine(idFromEnds(head, tail), INVALID_REQUEST, message));
      },
    });
    process.stdin.once('end', windDown).once('error', windDown);
  });
}
