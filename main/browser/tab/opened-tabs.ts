/** The tabs that a recipe's steps have opened from one tab, for its later steps to use. */
export class OpenedTabs<Tab extends { closed: boolean; opened: OpenedTabs<Tab>; close(why: string): void }> {
  /** A step is under way, and has opened no tab yet. Its first is no flood of the page's, however quick the run. */
  isExpected = false;
  readonly #tabs: Tab[] = [];

  /** The latest that is open, or one that it has opened in turn. */
  get latest(): Tab | undefined {
    return this.#tabs.map((tab) => tab.opened.latest ?? tab).findLast(({ closed }) => !closed);
  }

  note(tab: Tab): void {
    if (this.isExpected) this.#tabs.push(tab);
    this.isExpected = false;
  }

  /** One item's tab must not pass for the next one's. */
  closeAll(): void {
    for (const tab of this.#tabs.splice(0)) {
      tab.opened.closeAll();
      tab.close('as its recipe went on to another page');
    }
  }
}
