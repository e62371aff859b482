/** Between the main process and the bar over a page that the person has. */
import * as z from 'zod';

export type Question =
  | { kind: 'dialog'; type: 'alert' | 'confirm' | 'prompt' | 'beforeunload'; message: string; initialText: string }
  | { kind: 'basic-auth'; host: string; again: boolean }
  | { kind: 'still-signed-out' }
  | { kind: 'keep-to-sites'; sites: string[] };

export interface BarState {
  /** A popup's bar has only its address and its questions. */
  isPopup: boolean;
  kind: 'login' | 'show' | 'take-over';
  session: string;
  site: string;
  asker?: { name: string; remote: boolean; reason?: string };
  origin: string;
  secure: boolean;
  canGoBack: boolean;
  /** Why the page did not load, or why this way of signing in will not work. */
  warning?: string;
  blockedHosts: string[];
  /** Absent where the choice is not this window's to offer. */
  confirmsChanges?: boolean;
  question?: Question;
}

export const barMessageSchema = z.discriminatedUnion('do', [
  z.object({ do: z.enum(['follow', 'back', 'reload', 'done', 'cancel']) }),
  z.object({ do: z.literal('resize'), heightPx: z.number().min(0).max(2000) }),
  z.object({ do: z.literal('confirm-changes'), on: z.boolean() }),
  z.object({ do: z.literal('allow'), host: z.string().max(300) }),
  z.object({
    do: z.literal('answer'),
    accept: z.boolean(),
    text: z.string().optional(),
    password: z.string().optional(),
  }),
]);

export type BarMessage = z.infer<typeof barMessageSchema>;

export interface BarBridge {
  send(message: BarMessage): void;
  follow(listener: (state: BarState) => void): void;
}
