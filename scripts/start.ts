import './build.ts';
import { electronCommand, isRoutineComplaint } from '#app/cli/runtime/electron.ts';
import { messageOf } from '#app/base/failure.ts';
import { runInForeground } from './foreground.ts';

try {
  const { executable, args, env } = await electronCommand();
  console.error('Starting Perch. Ctrl+C ends it; in another terminal, try `npx perch status`.');
  await runInForeground(executable, [...args, ...process.argv.slice(2)], env, isRoutineComplaint);
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
