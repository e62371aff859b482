/** How far a frame has got with its work. */

/** By this, a frame tells the address of a response whose body its page has begun to read. */
export const BODY_READ_BINDING = 'perchBodyRead';

export interface Activity {
  /** A timer that the load or the action set, a transition, or DOM changes are still under way. */
  busy: boolean;
  /** The action has followed a download link, which shows as neither a request nor a navigation. */
  askedForDownload: boolean;
  /** Counts DOM changes. */
  version: number;
}

export interface Probe extends Activity {
  url: string;
  parsed: boolean;
  /**
   * `loading` is a loading sign and nothing else in sight. `shell` is such a sign, or an empty main part, with only
   * navigation or headings around it, or with the page dimmed behind it.
   */
  content: 'none' | 'loading' | 'shell' | 'some';
  /** Beside its content, a part in view says that it is loading. */
  partlyLoading: boolean;
  /** The numbers in its loading signs, which change for as long as it gets on. */
  progress: string;
  /** It has a password field, or only a few words: either may mean that it is not the page that was wanted. */
  hasPassword: boolean;
  isSparse: boolean;
  /** It has frames, and no words of its own. */
  isFramed: boolean;
  /** It has no script, so what it shows will not change. */
  inert: boolean;
}

export interface LoadingApi {
  /** With `afterFrame`, first lets the page draw once and run what is due. Its cost does not grow with the page. */
  activity(afterFrame: boolean): Activity | Promise<Activity>;
  /** The same, with a look at what the page shows. */
  probe(afterFrame: boolean): Probe | Promise<Probe>;
  showsSignIn(): boolean;
  askedForPasskey(): boolean;
}
