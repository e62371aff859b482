import { app, utilityProcess, type UtilityProcess } from 'electron';
import { setLauncher } from '#app/formats/parser-process.ts';

/** The packaged binary cannot run as plain Node, so files are parsed in Electron's utility processes instead. */
export function parseInUtilityProcesses(): void {
  setLauncher((script, request, onEnd) => {
    const started = app.whenReady().then((): UtilityProcess => {
      const parser = utilityProcess.fork(script, [], { serviceName: 'Perch file reader', stdio: 'ignore' });
      parser.once('message', onEnd).once('exit', onEnd);
      parser.on('error', () => onEnd(null)).postMessage(request);
      return parser;
    });
    // `kill` fails until the process has spawned.
    return () => void started.then((parser) => parser.kill() || parser.once('spawn', () => parser.kill()));
  });
}
