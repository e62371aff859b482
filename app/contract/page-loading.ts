/** How far a frame has got with its work. */

export interface Probe {
  url: string;
  parsed: boolean;
  /** `shell` is a loading sign, or an empty main part, with only navigation or headings around it; `loading` is the sign alone. */
  content: 'none' | 'loading' | 'shell' | 'some';
  /** Beside its content, a part in view says that it is loading. */
  partlyLoading: boolean;
  /** It has a password field, or only a few words: either may mean that it is not the page that was wanted. */
  hasPassword: boolean;
  isSparse: boolean;
  /** It has no script, so what it shows will not change. */
  inert: boolean;
  /** A timer that the load or the action set, a transition, or DOM changes are still under way. */
  busy: boolean;
  /** The action has followed a download link, which shows as neither a request nor a navigation. */
  askedForDownload: boolean;
  /** Counts DOM changes. */
  version: number;
  isPdf: boolean;
}

export interface LoadingApi {
  /** With `afterFrame`, first lets the page draw once and run what is due. */
  probe(afterFrame: boolean): Probe | Promise<Probe>;
  showsSignIn(): boolean;
}
