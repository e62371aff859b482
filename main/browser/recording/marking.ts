/** Lets the person pick a table or a value for the recipe to read, by clicking in the page or choosing from a list. */
import type { ReadableKind } from '#app/contract/page-recording.ts';
import type { Target } from '../tab/refs.ts';
import type { Tab } from '../tab/tab.ts';
import { askRecorder } from './page-script.ts';

export class Marking {
  readonly kind: ReadableKind;
  choices: (Target & { words: string })[] = [];
  readonly #tab: Tab;

  constructor(tab: Tab, kind: ReadableKind) {
    this.#tab = tab;
    this.kind = kind;
  }

  async begin(): Promise<void> {
    this.choices = await this.#offer(this.kind);
  }

  end(): void {
    void this.#offer(null);
  }

  outline(index: number): void {
    const choice = this.choices[index];
    for (const frame of this.#tab.frames.all)
      void askRecorder(this.#tab, frame, 'outline', choice?.frame === frame ? choice.id : null);
  }

  mark(index: number): void {
    const choice = this.choices[index];
    if (choice) void askRecorder(this.#tab, choice.frame, 'mark', choice.id);
  }

  async #offer(kind: ReadableKind | null): Promise<Marking['choices']> {
    const offers = this.#tab.frames.all.map(async (frame) =>
      ((await askRecorder(this.#tab, frame, 'offer', kind)) ?? []).map((choice) => ({ ...choice, frame })),
    );
    return (await Promise.all(offers)).flat();
  }
}
