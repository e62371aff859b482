/** The calls that report whether a frame is still loading or busy. */

/** A frame calls this binding with the URL of a response whose body the page has started to read. */
export const BODY_READ_BINDING = 'perchBodyRead';

/** A one-second timer that was set while the page loaded. It may bring content, or only drive a clock. */
export interface SecondTimer {
  /** Identifies the code that set it, in any document. */
  origin: string;
  /** `clock`: it has fired and set itself again, and it changed nothing in the page but numbers. */
  state: 'due' | 'clock';
}

export interface Activity {
  /** A timer started by the load or action, a transition, or DOM changes are still in progress. */
  busy: boolean;
  /** These are left out of `busy`, because only the main process remembers which of them are clocks. */
  secondTimers: SecondTimer[];
  /** The action followed a download link, which appears as neither a request nor a navigation. */
  askedForDownload: boolean;
  /** Counts DOM changes. */
  version: number;
}

export interface Probe extends Activity {
  url: string;
  parsed: boolean;
  /**
   * `loading`: only a loading indicator is visible. `shell`: an indicator or an empty main area, with only navigation
   * or headings around it, or with the page dimmed behind it.
   */
  content: 'none' | 'loading' | 'shell' | 'some';
  /** There is a visible loading indicator, possibly next to real content. */
  partlyLoading: boolean;
  /** The numbers in its loading indicators, which change while it makes progress. */
  progress: string;
  /** A password field, or very little text, may mean that this is not the page that was requested. */
  hasPassword: boolean;
  isSparse: boolean;
  /** It has frames and no text of its own. */
  isFramed: boolean;
  /** It has no scripts, so its content will not change. */
  inert: boolean;
}

export interface LoadingApi {
  /** With `afterFrame`, first waits for a frame and the tasks that are due. The cost is independent of page size. */
  activity(afterFrame: boolean): Activity | Promise<Activity>;
  /** Like `activity`, but also inspects the page's content. */
  probe(afterFrame: boolean): Probe | Promise<Probe>;
  showsSignIn(): boolean;
  askedForPasskey(): boolean;
}
