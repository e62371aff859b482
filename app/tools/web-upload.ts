import * as z from 'zod';
import { LIMITS } from '#app/contract/limits.ts';
import { Failure } from '#app/base/failure.ts';
import { actionDefaults, fileName, selector } from './fields.ts';
import { logSelector } from './log-filters.ts';
import { defineTool } from './tool.ts';

const MAX_FILES = 50;

export default defineTool({
  ...actionDefaults,
  name: 'web_upload',
  title: 'Upload files',
  verbPhrase: 'upload a file',
  description:
    "Give files to a file input, what opens one, or a drop area. paths: download names, or paths in the user's upload_folders. files: text you write.",
  input: {
    selector,
    paths: z.array(z.string().max(4000)).max(MAX_FILES).optional(),
    files: z
      .array(z.strictObject({ name: fileName, text: z.string().max(LIMITS.typedChars) }))
      .max(MAX_FILES)
      .optional(),
  },
  logged: { selector: logSelector },
  run({ selector, paths = [], files: given = [] }, { onPage }) {
    if (paths.length + given.length === 0)
      throw new Failure(
        'invalid_arguments',
        "Give paths, such as a download's name, or files, each with a name and a text.",
      );
    return onPage((page) => page.upload({ selector, paths, given }));
  },
});
