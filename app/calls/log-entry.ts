import type { CallScope } from '#app/interfaces/browser.ts';
import type { FinishedCall } from '#app/interfaces/oversight.ts';
import type { Download } from '#app/navigation/verdict.ts';
import { toolNamed } from '#app/tools/index.ts';
import { logRulesOf } from '#app/tools/tool.ts';
import { gaveInput, writeLogLines, type Write } from '#app/writes/receipt.ts';

interface EndedCall {
  name: string;
  given: unknown;
  scope: CallScope;
  answer: { ok?: boolean; error?: string; message?: string; download?: Download };
  /** The writes of earlier actions that this answer reports. */
  late: Write[];
  /** A sentence for each change that the user refused. */
  refused: string[];
  startedAt: Date;
}

/** Gathers what the call log needs to know about a call that has ended. */
export function logEntryOf({ name, given, scope, answer, late, refused, startedAt }: EndedCall): FinishedCall {
  const tool = toolNamed(name);
  const { receipt } = scope;
  const didAct = receipt?.did !== undefined && (answer.error === undefined || gaveInput(receipt));
  const wasDenied = answer.error === 'not_permitted' && tool && !tool.runsSteps && !receipt && refused.length === 0;
  return {
    caller: scope.caller,
    tool: name,
    arguments: given,
    keep: new Map(tool && logRulesOf(tool)),
    ...(tool?.target !== 'all-sessions' && { session: scope.session }),
    url: scope.url && scope.secrets.redact(scope.url),
    outcome: outcomeOf(answer),
    message: answer.message,
    blockedHosts: [...scope.blockedHosts],
    localNetworkSites: scope.localNetworkSites,
    logLines: [
      ...(didAct ? [receipt.did ?? ''] : []),
      ...(wasDenied ? [`Was not allowed to ${tool.verbPhrase}`] : refused),
      ...writeLogLines([...(receipt?.writes ?? []), ...late]),
    ],
    picture: didAct && scope.keepsPictures ? receipt.picture : undefined,
    startedAt,
    durationMs: Date.now() - startedAt.getTime(),
  };
}

/** Answers use `nav_download` whether or not the download failed, but the log distinguishes the two. */
function outcomeOf({ ok, error, download }: EndedCall['answer']): string {
  const isLost = download?.state !== 'completed' && download?.state !== 'progressing';
  if (error === 'nav_download' && isLost) return 'download_failed';
  return error ?? (ok === false ? 'http_error' : 'ok');
}
