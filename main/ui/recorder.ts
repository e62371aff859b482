import type { Question } from '#app/contract/hand-over.ts';
import type { RecordedRecipe, RecorderMessage, RecorderState } from '#app/contract/recording.ts';
import { sessionKey } from '#app/contract/sessions.ts';
import { parseAddress } from '#app/addresses/url.ts';
import { newScope } from '#app/interfaces/browser.ts';
import { Failure, messageOf } from '#app/base/failure.ts';
import { parseName } from '#app/settings/session-name.ts';
import { ignore, Queue, within } from '#app/base/async.ts';
import type { Recipes } from '#app/recipes/recipes.ts';
import { previewSteps, buildFromRecording } from '#app/recipes/saving/from-recording.ts';
import type { SettingsStore } from '#app/settings/settings-store.ts';
import type { Recording } from '../browser/recording/recording.ts';
import { recordUpload, type FileSource } from '../browser/recording/uploads.ts';
import { PERSON } from '../browser/sessions/request-hand-over.ts';
import type { HandOver, Presentation } from '../browser/sessions/hand-over.ts';
import type { Session } from '../browser/sessions/session.ts';
import type { Tab } from '../browser/tab/tab.ts';
import { coalesce } from './coalesce.ts';
import { addressState, dialogQuestion, loadWarning } from './page-state.ts';
import { RecorderWindow } from './recorder-window.ts';

const REDRAW_DELAY_MS = 50;
/** How long saving waits for the last step's effects. */
const LAST_STEP_MS = 10_000;

interface Parts {
  recording: Recording;
  handOver: HandOver;
  session: Session;
  name: string;
  recipes: Recipes;
  settings: SettingsStore;
}

/** Runs the recorder's window: fills its pane, handles the pane's buttons, and saves the recipe. */
export class Recorder implements Presentation {
  readonly #parts: Parts;
  readonly #window: RecorderWindow;
  readonly #result = Promise.withResolvers<RecordedRecipe>();
  /** The values that the person made into parameters: the parameter's name, by the value's key. */
  readonly #parameterNames = new Map<string, string>();
  /** Keeps drawing and saving from overlapping. */
  readonly #queue = new Queue();
  readonly #redraw = coalesce(REDRAW_DELAY_MS, () => void this.#queue.run(() => this.#draw()).catch(ignore));
  #authChallenge?: { question: Question; send(user?: string, password?: string): void };
  #hasStopped = false;
  #problem?: string;
  #confirmation?: RecorderState['asks'];

  constructor(parts: Parts) {
    const { recording, handOver, session } = parts;
    this.#parts = parts;
    this.#window = new RecorderWindow(session.name, {
      onMessage: (message) => void this.#handle(message),
      onInput: () => handOver.touch(),
      onCloseRequest: () => void this.#handle({ do: 'cancel' }),
    });
    recording.on('change', this.#redraw).on('tab', (tab) => {
      handOver.follow(tab);
      this.#show(tab);
    });
    this.#show(recording.first);
    // An HTTP authentication challenge is refused while the tab is hidden. Reloading brings it back.
    if (recording.first.navigation.status === 401) recording.first.contents.reload();
    // The hand-over ends if the page is handed back, closed or idle too long. The steps so far can still be saved.
    void handOver.outcome.then(() => {
      this.#hasStopped = true;
      recording.stop();
      this.#redraw();
    });
  }

  get outcome(): Promise<RecordedRecipe> {
    return this.#result.promise;
  }

  raise(): void {
    this.#window.raise();
  }

  #show(tab: Tab): void {
    const { recording, session, settings } = this.#parts;
    const files: FileSource = {
      folders: () => [session.downloadsFolder, ...settings.current.upload_folders],
      choose: (multiple) =>
        this.#window.chooseFiles(
          multiple,
          recording.steps.flatMap(({ call }) => call.result?.download?.path ?? []).at(-1),
        ),
    };
    tab.cdp.on('Page.fileChooserOpened', (chooser) => void recordUpload(recording, tab, chooser, files).catch(ignore));
    tab.on('change', () => tab.dialogs.open && this.#window.focusPane()).on('blocked', this.#redraw);
    tab.contents.on('did-stop-loading', this.#redraw).on('login', (event, details, { host }, send) => {
      event.preventDefault();
      this.#authChallenge?.send();
      const again = (details as { firstAuthAttempt?: boolean }).firstAuthAttempt === false;
      this.#authChallenge = { question: { kind: 'basic-auth', host, again }, send };
      this.#window.focusPane();
      this.#redraw();
    });
    this.#window.show(tab);
  }

  async #handle(message: RecorderMessage): Promise<void> {
    if (message.do !== 'follow') this.#problem = this.#confirmation = undefined;
    await this.#dispatch(message).catch((error: unknown) => (this.#problem = messageOf(error)));
    this.#redraw();
  }

  async #dispatch(message: RecorderMessage): Promise<void> {
    const { recording, session, settings } = this.#parts;
    switch (message.do) {
      case 'open':
      case 'back':
      case 'reload':
        await recording.go(message.do === 'open' ? this.#requireAllowed(parseAddress(message.url)) : message.do);
        return this.#window.focusPage();
      case 'close-tab':
        return recording.closeTab();
      case 'to-page':
        return this.#window.focusPage();
      case 'answer': {
        const challenge = this.#authChallenge;
        this.#authChallenge = undefined;
        if (!challenge) await recording.answerDialog(message.accept, message.text);
        else if (message.accept) challenge.send(message.text ?? '', message.password ?? '');
        else challenge.send();
        return this.#window.focusPage();
      }
      case 'allow':
        recording.tab.notes.blockedHosts.delete(message.host);
        return settings.allowHost(session.name, message.host);
      case 'delete':
        return recording.delete(message.step);
      case 'undo':
        return recording.undo();
      case 'signed-in':
        recording.resume();
        return this.#window.focusPage();
      case 'allow-folder':
        return this.#allowFolder(message.step);
      case 'start-marking':
        return recording.startMarking(message.kind);
      case 'outline':
      case 'mark':
        return recording.marking?.[message.do](message.choice);
      case 'vary':
        if (message.name === null) this.#parameterNames.delete(message.key);
        else this.#parameterNames.set(message.key, message.name.trim().normalize('NFC'));
        return;
      case 'save':
        return this.#queue.run(() => this.#save(message));
      case 'cancel':
        if (recording.steps.length <= 1) return this.#discard();
        this.#confirmation = 'discard';
        return this.#window.focusPane();
      case 'discard':
        return this.#discard();
    }
  }

  #requireAllowed(url: URL): URL {
    const { tab } = this.#parts.recording;
    if (!tab.partition.guard.refusal(url)) return url;
    tab.noteBlocked(url.hostname);
    throw new Failure('domain_blocked', `This session may not open ${url.hostname}.`);
  }

  async #allowFolder(id: number): Promise<void> {
    const { recording, settings } = this.#parts;
    const folder = recording.steps.find((step) => step.id === id)?.folder;
    if (!folder) return;
    await settings.set('upload_folders', [...settings.current.upload_folders, folder]);
    for (const part of recording.steps.flatMap(({ parts }) => parts)) if (part.folder === folder) delete part.folder;
  }

  async #save({ name: typed, description, replace }: Extract<RecorderMessage, { do: 'save' }>): Promise<void> {
    const { recording, recipes, session } = this.#parts;
    const name = parseName(typed, 'recipe');
    await within(LAST_STEP_MS, recording.untilOutcomeKnown());
    await recording.untilOutcomeKnown(true);
    for (const tab of recording.tabs) tab.secrets.shareWith(recording.secrets);
    const draft = await buildFromRecording(recording.steps, this.#parameterNames, recording.secrets);
    const isTaken = recipes
      .storeOf(session.name)
      .seenBy(undefined)
      .some((file) => sessionKey(file.name) === sessionKey(name));
    if (isTaken && !replace) return void (this.#confirmation = 'replace');
    const scope = {
      ...newScope(PERSON, session.name, new AbortController().signal, () => true),
      secrets: recording.secrets,
    };
    const { parameters } = await recipes.saveBuilt({ name, description: description.trim() }, scope, async () => draft);
    await this.#close();
    this.#result.resolve({ session: session.name, name, parameters, notes: scope.notes });
  }

  async #discard(): Promise<void> {
    await this.#close();
    this.#result.reject(new Failure('cancelled_by_person', 'The recording was discarded.'));
  }

  /** Finishes the hand-over rather than cancelling it, so that a login is kept even if the recipe is discarded. */
  async #close(): Promise<void> {
    const { handOver, recording } = this.#parts;
    for (const tab of recording.tabs) tab.dialogs.answer(false);
    await handOver.finish().catch(() => handOver.cancel());
    await handOver.outcome;
    this.#window.close();
  }

  async #draw(): Promise<void> {
    const { recording, handOver, session, settings, name } = this.#parts;
    const steps = await previewSteps(recording.steps, this.#parameterNames, recording.secrets);
    const { tab, marking } = recording;
    this.#window.draw({
      page: {
        isPopup: tab !== recording.first,
        kind: 'take-over',
        session: session.name,
        site: handOver.site,
        ...addressState(tab),
        warning: loadWarning(tab),
        blockedHosts: [...tab.notes.blockedHosts].filter((host) => settings.blocks(session.name, host)),
        question: this.#authChallenge?.question ?? dialogQuestion(tab),
      },
      address: tab.shownUrl,
      hasStopped: this.#hasStopped,
      steps,
      notice: recording.notice,
      canUndo: recording.canUndo,
      signsIn: recording.signIn.isAtProvider(tab.url),
      marking: marking && { kind: marking.kind, choices: marking.choices.map(({ words }) => words) },
      name,
      problem: this.#problem,
      asks: this.#confirmation,
    });
  }
}
