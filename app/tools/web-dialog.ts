import * as z from 'zod';
import { actionDefaults } from './fields.ts';
import { defineTool } from './tool.ts';

export default defineTool({
  ...actionDefaults,
  name: 'web_dialog',
  title: 'Answer a dialog',
  verbPhrase: 'answer a page’s question',
  description: 'Answer the open confirm, prompt (with text) or leave-page dialog.',
  input: { accept: z.boolean(), text: z.string().max(100_000).optional() },
  logged: { accept: true },
  run: ({ accept, text }, { onPage }) => onPage((page) => page.answerDialog(accept, text)),
});
