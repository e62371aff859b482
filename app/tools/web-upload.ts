import { action, selector, strings } from './fields.ts';
import { unquoted } from './logged.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...action,
  name: 'web_upload',
  title: 'Upload files',
  deed: 'upload a file',
  description:
    "Give files to a file input, or to what opens one. Only from the session's downloads folder or the user's upload_folders.",
  localOnly: {
    error: 'file_not_allowed',
    message: "Remote callers cannot upload the user's files. Ask the user to attach it, with web_show.",
  },
  input: { selector, paths: strings(50) },
  logged: { selector: unquoted },
  run: ({ selector, paths }, { onPage }) => onPage((page) => page.upload(selector, paths)),
});
