/** Messages between the main process and the bar shown above a page that the user has taken over. */
import * as z from 'zod';

export type Question =
  | { kind: 'dialog'; type: 'alert' | 'confirm' | 'prompt' | 'beforeunload'; message: string; initialText: string }
  | { kind: 'basic-auth'; host: string; again: boolean }
  | { kind: 'still-signed-out' }
  | { kind: 'failed'; message: string }
  | { kind: 'saved' }
  | { kind: 'keep-to-sites'; sites: string[] };

/** The stage of a sign-in that has moved on from the page in Perch's window. */
export type SignInStep =
  | { at: 'elsewhere'; browser: string; quitting: boolean }
  | { at: 'connecting'; browser: string; waitsFor: 'switch' | 'consent' }
  | { at: 'working'; doing: string }
  /** Without `browser`, the sign-in was in Perch's window. `again` is set after an imported login failed to work. */
  | {
      at: 'choosing';
      sites: string[];
      ticked: string[];
      browser?: string;
      again?: boolean;
      replaces?: boolean;
      /** The login stays in use in that browser. Those of the `bound` sites are tied to it, and expire in Perch. */
      shared?: { bound: string[] };
    };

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
  /** The browser to offer, if one is installed. `urged` means that this page will not work in Perch's window. */
  otherBrowser?: { name: string; urged: boolean };
  /** The user's own browsers, from which a login can be imported. */
  everydayBrowsers?: string[];
  step?: SignInStep;
  /** Shown with the final question. */
  advice?: string[];
  /** Set once the user has typed a name and a password that Perch could remember. */
  remember?: { ticked: boolean; origin: string };
  blockedHosts: string[];
  /** Absent if this window should not offer the setting. */
  confirmsChanges?: boolean;
  question?: Question;
}

export const barMessageSchema = z.discriminatedUnion('do', [
  z.object({ do: z.enum(['follow', 'back', 'reload', 'done', 'cancel', 'use-browser', 'copy-switch-address']) }),
  z.object({ do: z.literal('take-from'), browser: z.string() }),
  z.object({ do: z.literal('keep'), sites: z.array(z.string()) }),
  z.object({ do: z.literal('resize'), heightPx: z.number().min(0).max(2000) }),
  z.object({ do: z.enum(['confirm-changes', 'remember']), on: z.boolean() }),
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
