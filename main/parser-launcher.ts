import { app, utilityProcess, type UtilityProcess } from 'electron';
import { setLauncher } from '#app/formats/parser-process.ts';

/** The packaged app cannot be run as Node, so both it and the command on its binary parse in a utility process. */
export function parseInUtilityProcesses(): void {
  setLauncher((script, request, onEnd) => {
    const started = app.whenReady().then((): UtilityProcess => {
      const parser = utilityProcess.fork(script, [], { serviceName: 'Perch file reader', stdio: 'ignore' });
      parser.once('message', onEnd).once('exit', onEnd);
      parser.on('error', () => onEnd(null)).postMessage(request);
      return parser;
    });
    // It cannot be ended before it has started.
    return () => void started.then((parser) => parser.kill() || parser.once('spawn', () => parser.kill()));
  });
}
