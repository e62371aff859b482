/** Advice about logins imported from another browser, shared by the sign-in bar, the panel and the command line. */

/** Takes a site, a host or a URL. Google is special because Chrome binds its logins to the device. */
export function isGoogle(typed: string): boolean {
  const host = typed.trim().replace(/^\w+:\/\/|[:/?#].*/g, '');
  return /(^|\.)(google(\.com?)?(\.[a-z]{2})?|gmail\.com|youtube\.com)$/i.test(host);
}

export const GOOGLE_ADVICE =
  'For Google, try Perch’s own window first: a Google login from another browser may lapse within minutes.';

/** The page where remote debugging is switched on. Edge and Brave accept this address too. */
export const INSPECT_PAGE = 'chrome://inspect/#remote-debugging';
export const SWITCH_LABEL = 'Allow remote debugging for this browser instance';

export function switchOffAdvice(browser: string): string {
  return `Perch has disconnected. Switch remote debugging off again in ${browser}, at ${INSPECT_PAGE}.`;
}

export function sharedLoginAdvice(browser: string): string {
  return `Perch and ${browser} share one login, so signing out in one may end it in the other.`;
}

export function boundLoginAdvice(browser: string, sites: string[]): string {
  return `The login for ${sites.join(' and ')} is bound to ${browser} on this device, and will lapse in Perch, perhaps within minutes. For one that lasts, sign in in Perch’s own window.`;
}
