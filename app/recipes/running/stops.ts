/** Decides from a step's answer whether its item must stop, and why. */
import type { ErrorCode } from '#app/contract/errors.ts';
import type { Effects } from '#app/interfaces/page-actor.ts';
import type { FoundElement } from '#app/interfaces/page-reader.ts';
import type { RecipeContext } from '#app/interfaces/recipes.ts';
import type { Replay, ToolCall } from '#app/steps/call-history.ts';
import { clip, quote } from '#app/base/text.ts';
import { ignore } from '#app/base/async.ts';
import { labelOf } from '#app/tools/pagers.ts';
import { selectorParts } from '../selector-parts.ts';
import { targetInWords } from '../step-wording.ts';

export type StepAnswer = Effects & Record<string, unknown> & { ok: boolean; error?: ErrorCode; message?: string };

export interface Stop {
  error: ErrorCode;
  why: string;
  candidates?: FoundElement[];
  /** The step's target is not on the page. */
  isMissing?: boolean;
  /** `why` without selectors, for the person. */
  inWords?: string;
  /** The site or the browser's form validation clearly rejected the step. */
  isRefusal?: boolean;
}

const MAX_CANDIDATES = 5;
const TARGET_ERRORS = new Set<unknown>(['not_found', 'ambiguous_selector', 'not_visible', 'no_dialog']);

/** Checks the page's content, since some sites show their sign-in form without changing the address. */
export async function signInStop({ callerSession, tab }: RecipeContext): Promise<Stop | undefined> {
  if (!(await callerSession.withPage({ tab }, (page) => page.showsSignIn()).catch(ignore))) return undefined;
  return {
    error: 'login_required',
    why: 'The page asks for a sign-in. Call web_login, and the user signs in by hand.',
  };
}

export async function stopAfter(
  answer: StepAnswer,
  call: ToolCall,
  { failedSelector }: Replay,
  isDialogNext: boolean,
  context: RecipeContext,
): Promise<Stop | undefined> {
  const { ok, error = 'http_error', message = '', navigation, refused_form, dialog, download, changes } = answer;
  if (!ok && TARGET_ERRORS.has(error))
    return (await signInStop(context)) ?? missingTarget(answer, call, failedSelector, context);
  // Some sites send their sign-in form with status 403.
  const signIn = (navigation ?? answer).status_code === 403 && (await signInStop(context));
  if (signIn) return signIn;
  if (!ok && dialog?.type === 'beforeunload')
    return {
      error,
      why: message,
      inWords: 'The tab holds unsaved work from before this run. Save or discard it there.',
    };
  if (!ok)
    return {
      error,
      why: message,
      inWords: withoutSelector(message, call),
      isMissing: answer.status_code === 404 || answer.status_code === 410,
    };
  if (navigation?.ok === false)
    return {
      error: navigation.error ?? 'nav_failed',
      why: `It ran, but its page did not load as it should: ${navigation.message}`,
      // An accepted write first redirects to its result page, and only then to a sign-in.
      isRefusal: navigation.error === 'login_required' && navigation.redirects.length <= 1,
    };
  if (refused_form)
    return {
      error: 'form_refused',
      why: `The browser refused the form, and did not send it.${changes ? ` ${quote(changes, 300)}` : ''}`,
      isRefusal: true,
    };
  if (dialog && !isDialogNext)
    return {
      error: 'recipe_changed',
      why: `It ran, but the page asks ${quote(dialog.message)}, which the recipe has no answer to. web_dialog gives one.`,
    };
  if (download && download.state !== 'completed')
    return { error: 'nav_download', why: `It ran, but its download is ${download.state}.` };
  if (answer.complete === false)
    return { error: 'limit_exceeded', why: `It did not reach the list's end. ${answer.notes?.join(' ')}` };
  return undefined;
}

/** Replaces the selector at the start of a message with a description of the target. */
function withoutSelector(message: string, { input: { selector } }: ToolCall): string | undefined {
  if (typeof selector !== 'string' || !message.startsWith(quote(selector))) return undefined;
  const rest = message.slice(quote(selector).length).replace(/ Sent: [^.]*\.$/, '');
  return targetInWords(selector).replace(/^t/, 'T') + rest;
}

async function missingTarget(
  { error, message = '', ...answer }: StepAnswer,
  call: ToolCall,
  selector: string | undefined,
  context: RecipeContext,
): Promise<Stop> {
  // The step's target may be there, and something else be missing: a file, a dialog, or words in a field.
  if (selector === undefined || ![call.input.selector, call.input.to].includes(selector))
    return {
      error: call.input.paths && error ? error : 'recipe_changed',
      why: message,
      inWords: withoutSelector(message, call),
    };
  const isSeveral = error === 'ambiguous_selector';
  const candidates = isSeveral ? (answer.candidates as FoundElement[]) : await similarElements(selector, context);
  const fault = isSeveral ? 'fits several elements' : 'fits nothing that can be seen';
  return {
    error: 'recipe_changed',
    why: `${quote(selector, 300)} ${fault}.`,
    inWords: `${isSeveral ? 'The page has several like' : 'The page lacks'} ${targetInWords(selector)}.`,
    candidates,
    isMissing: !isSeveral,
  };
}

/** The elements most like a missing target: the same control in other rows, or else others with its role. */
async function similarElements(selector: string, { callerSession, tab }: RecipeContext): Promise<FoundElement[]> {
  const last = selectorParts(selector).findLast((step) => !/^(whole|same)=/.test(step)) ?? '';
  const queries = [
    last,
    /^role=[\w-]+/.exec(last)?.[0] ?? /^(?:row=)?([a-z][\w-]*)(?![\w=-])/.exec(last)?.[1],
    'a, button, input, select, textarea',
  ];
  const wanted = bigramsOf(
    [...selector.matchAll(/(?<!at=|column=|cell=)"((?:\\.|[^"\\])*)"/g)].map(([, words]) => words).join(' '),
  );
  const overlap = (text: string): number => bigramsOf(text).intersection(wanted).size;
  const similarity = (found: FoundElement): number =>
    overlap(`${found.name ?? ''} ${found.text}`) + overlap(labelOf(found));
  const found = await callerSession
    .withPage({ tab }, async (page) => {
      for (const query of queries.filter((each) => each !== undefined)) {
        const { matches } = await page.find(query, 200);
        if (matches.length > 0) return matches;
      }
      return [];
    })
    .catch(ignore);
  return (found ?? [])
    .sort((one, other) => similarity(other) - similarity(one))
    .slice(0, MAX_CANDIDATES)
    .map((each) => ({ ...each, text: clip(each.text, 120) }));
}

function bigramsOf(text: string): Set<string> {
  const lower = text.toLowerCase();
  return new Set(Array.from(lower, (_, index) => lower.slice(index, index + 2)));
}
