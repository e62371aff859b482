import { ask } from '../link/control.ts';
import { asOneLine, print, printError } from '../terminal.ts';

export async function recordRecipe(name: string, url: string, { session }: { session: string }): Promise<void> {
  const { virtual_display } = await ask('app.status', {});
  printError(
    virtual_display
      ? 'Perch runs under Xvfb, where nobody sees its window. Press Ctrl+C, run `perch quit`, and try on a desktop.'
      : "Do the job once in Perch's window, then press Finish. This waits until you have.",
  );
  const saved = await ask('recipes.record', { session, url, name, wait: true });
  const takes = saved.parameters.length > 0 ? ` It takes ${saved.parameters.join(', ')}.` : '';
  print([`Saved ${saved.name} in session ${saved.session}.${takes}`, ...saved.notes].map(asOneLine).join('\n'));
}
