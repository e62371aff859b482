import * as z from 'zod';

export { sessionKey } from './session-key.ts';

export interface LoginView {
  site: string;
  /** The origin where the user signed in, which distinguishes it from the site's other logins. */
  origin?: string;
  saved_at: string;
  /** The site has asked for a sign-in since the login was saved. */
  expired: boolean;
}

/** Why a remembered password is no longer tried. `unfinished` is saved before each attempt, until it has ended. */
export const SIGN_IN_STOPS = ['unfinished', 'refused', 'check', 'changed'] as const;
export type SignInStop = (typeof SIGN_IN_STOPS)[number];

/** A sign-in that Perch can repeat by itself, with a remembered password. */
export interface RememberedView {
  origin: string;
  /** The only origin that gets the password. */
  typed_at: string;
  saved_at: string;
  used_at?: string;
  stopped?: SignInStop;
}

export interface TabView {
  id: string;
  title: string;
  url: string;
  /** The app that uses the tab, as it names itself. */
  app: string;
  remote: boolean;
  /** False once its local caller has disconnected. */
  attended: boolean;
  busy: boolean;
}

export interface SessionView {
  name: string;
  open: boolean;
  url?: string;
  last_used: string;
  logins: LoginView[];
  /** Shown only to the user, never to callers. */
  remembered?: RememberedView[];
  tabs: TabView[];
  /** How many downloads have ended since the app started, so that the panel knows when to refresh its file list. */
  downloads?: number;
}

/** The names of what goes to the Trash when a session is deleted. */
export interface UserFiles {
  downloads: string[];
  recipes: string[];
}

/** A page that the user has taken over, or has been asked to. */
export interface HandOverView {
  id: string;
  session: string;
  kind: 'login' | 'show' | 'take-over';
  /** Absent when the user started it. */
  app?: string;
  site: string;
}

const session = z.string();
const tab = z.string();

export const sessionCommands = {
  'sessions.list': z.object({}),
  'sessions.create': z.object({ session }),
  'sessions.close': z.object({ session }),
  'sessions.delete': z.object({ session }),
  'sessions.signOut': z.object({ session, site: z.string() }),
  'sessions.rememberedName': z.object({ session, origin: z.string() }),
  'sessions.forgetPassword': z.object({ session, origin: z.string() }),
  'sessions.otherSites': z.object({ session }),
  'sessions.userFiles': z.object({ session }),
  /** Answers once the user has finished or cancelled. */
  'sessions.login': z.object({
    session,
    url: z.string(),
    /** A name, a path, or `perch`. Without it, the setting decides. */
    browser: z.string().optional(),
    /** Imports the login from a running browser instead: a name, a profile folder, or empty for the likeliest. */
    from_browser: z.string().optional(),
    keep: z.array(z.string()).optional(),
  }),
  'browsers.installed': z.object({}),
  'browsers.everyday': z.object({}),
  'tabs.close': z.object({ tab }),
  'tabs.picture': z.object({ tab, widthPx: z.int().min(16).max(2000) }),
  'tabs.takeOver': z.object({ tab }),
  'handOver.show': z.object({ id: z.string() }),
  'handOver.handBack': z.object({ id: z.string() }),
};

export interface SessionResults {
  'sessions.list': SessionView[];
  /** Sites that may have data in the session, but are not among its logins. */
  'sessions.otherSites': string[];
  /** Empty while the keyring is unavailable. */
  'sessions.rememberedName': string;
  'sessions.userFiles': UserFiles;
  'sessions.login': { session: string; url: string; title: string; advice?: string[] };
  /** The browsers' names. */
  'browsers.installed': string[];
  'browsers.everyday': string[];
  /** A current JPEG, as a data URL. */
  'tabs.picture': string;
}
