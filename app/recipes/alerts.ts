/** Alerts about runs and schedules that went wrong. They are stored until the person has dealt with them. */
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import * as z from 'zod';
import { alertSchema, type Alert } from '#app/contract/lists.ts';
import type { Recipe, RecipeRef, RunAnswer } from '#app/contract/recipes.ts';
import { isSameRecipe, sessionKey } from '#app/contract/session-key.ts';
import type { SessionView } from '#app/contract/sessions.ts';
import { forPerson, reasonForPerson, tallyInWords, withoutAdvice } from '#app/contract/run-status-text.ts';
import { StoredFile, type Storage } from '#app/store/stored-file.ts';
import type { RunRecord } from './running/run-record.ts';

const MAX_ALERTS = 50;
const fileSchema = z.object({ alerts: z.array(alertSchema).default([]) });

export type NewAlert = Omit<Alert, 'id' | 'at'>;

export function hasSignedInSince(sessions: SessionView[], session: string, time: string): boolean {
  const { logins = [] } = sessions.find(({ name }) => sessionKey(name) === sessionKey(session)) ?? {};
  return logins.some(({ saved_at, expired }) => saved_at > time && !expired);
}

/** The last address that the recipe opens up to `step`, cut before its first placeholder. */
function signInAddress({ steps }: Recipe, step = 1): string | undefined {
  const url = steps.slice(0, step).findLast((each) => typeof each.arguments.url === 'string')?.arguments.url;
  const fixed = String(url).replace(/[?#].*\{\{.*|[^/]*\{\{.*/s, '');
  return URL.parse(fixed)?.href;
}

/** The alert for a run that is not `ok`. `recipe` is the one that stopped, if its file can be read. */
export function alertAbout(ref: RecipeRef, answer: RunAnswer, record?: RunRecord, recipe?: Recipe): NewAlert {
  const base = { session: ref.session, name: ref.name, grant: ref.grant, run: record?.header.id };
  const tally = `${ref.name}: ${record ? tallyInWords(record.tally) : 'nothing was run'}`;
  const sign_in = answer.error === 'login_required' && recipe && signInAddress(recipe, answer.step);
  if (sign_in) {
    const says = withoutAdvice(answer.items[(answer.item ?? 0) - 1]?.says ?? '');
    const detail = `${tally}. It goes on by itself once you have signed in. ${says}`.trim();
    return { ...base, text: `${new URL(sign_in).host} needs you to sign in`, detail, sign_in };
  }
  const trouble = answer.items.find(({ status, says }) => says && status !== 'done');
  const detail = trouble ? `Row ${trouble.item}: ${forPerson(trouble.says)}` : reasonForPerson(answer);
  return { ...base, text: tally, detail };
}

/** Emits `raised` for each alert that does not repeat an existing one. */
export class Alerts extends EventEmitter<{ change: []; raised: [Alert] }> {
  readonly #file: StoredFile<z.infer<typeof fileSchema>>;
  #alerts: Alert[];

  constructor(storage: Storage) {
    super();
    this.#file = new StoredFile(storage, 'alerts', {
      version: 1,
      parse: (content) => fileSchema.parse(content),
      recover: () => ({ alerts: [] }),
      advice: 'Look through the latest runs under Recipes.',
    });
    this.#alerts = this.#file.value.alerts;
  }

  get all(): Alert[] {
    return this.#alerts;
  }

  /** Replaces any alert about the same run, or with the same text. */
  raise(raised: NewAlert): void {
    const isDuplicate = (old: Alert): boolean =>
      isSameRecipe(old, raised) && old.text === raised.text && old.detail === raised.detail;
    const isReplaced = (old: Alert): boolean => isDuplicate(old) || (old.run !== undefined && old.run === raised.run);
    const alert = { ...raised, id: randomUUID(), at: new Date().toISOString() };
    const isNew = !this.#alerts.some(isDuplicate);
    this.#save([alert, ...this.#alerts.filter((old) => !isReplaced(old))].slice(0, MAX_ALERTS));
    if (isNew) this.emit('raised', alert);
  }

  remove(matches: (alert: Alert) => boolean): void {
    if (this.#alerts.some(matches)) this.#save(this.#alerts.filter((alert) => !matches(alert)));
  }

  #save(alerts: Alert[]): void {
    this.#alerts = alerts;
    try {
      this.#file.save({ alerts });
    } catch {
      // The alert matters most when the disk is full, so it is kept in memory even if saving fails.
    }
    this.emit('change');
  }
}
