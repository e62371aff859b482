import type { CallScope } from '#app/interfaces/browser.ts';
import { Failure } from '#app/base/failure.ts';
import { abortable } from '#app/base/async.ts';
import { collectPastDocuments } from '../tab/past-documents.ts';
import { PageCall } from '../tab/page-call.ts';
import type { Tab } from '../tab/tab.ts';
import type { Session } from './session.ts';

/** Runs one call in its tab's queue, once the profile is ready. Afterwards it adds the tab's notices to the answer. */
export function callOnTab<Result>(
  scope: CallScope,
  session: Session,
  tab: Tab,
  use: (call: PageCall) => Promise<Result>,
): Promise<Result> {
  if (tab.partition.ledger.waitsForPerson(tab))
    throw new Failure(
      'waiting_for_person',
      'Nothing was done: an earlier call on this tab waits for the person to allow a change. Make that call again to go on waiting.',
    );
  return tab.queue.run(async () => {
    session.refuseIfHandedOver();
    if (tab.closed) throw tab.obstacle;
    using call = new PageCall(tab, scope);
    await abortable(Promise.all([tab.ready, session.profile.prepare(tab.partition)]), call.signal);
    using _painting = tab.surface.paint();
    session.markUsed();
    // Both before and after, since the call may navigate to another site or be aborted.
    tab.secrets.shareWith(scope.secrets);
    try {
      return await use(call);
    } catch (error) {
      if (error instanceof Failure && error.code === 'timeout') await tab.stopFrozenScript();
      throw error;
    } finally {
      tab.markUsed();
      collectPastDocuments(tab);
      tab.secrets.shareWith(scope.secrets);
      scope.url ??= tab.url;
      const { notes, blockedHosts, localNetworkSites } = tab.notes.take();
      scope.notes.push(...notes);
      for (const host of blockedHosts) scope.blockedHosts.add(host);
      if (localNetworkSites.length > 0) scope.localNetworkSites = localNetworkSites;
    }
  });
}
