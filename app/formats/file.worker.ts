import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { Failure, messageOf } from '../../../app/core/failure.ts';
import { quote } from '../../../app/core/text.ts';
import { damaged } from '../../../app/formats/content.ts';
import { fileText } from '../../../app/formats/file-text.ts';

async function answer(path: string): Promise<object> {
  try {
    return await fileText(await readFile(path), basename(path));
  } catch (error) {
    const { code, message } = error instanceof Failure ? error : damaged(quote(messageOf(error)));
    return { code, message };
  }
}

process.parentPort.on(
  'message',
  ({ data }) => void answer(data as string).then((each) => process.parentPort.postMessage(each)),
);
