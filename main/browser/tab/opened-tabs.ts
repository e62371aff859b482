/** The tabs that a recipe's steps have opened from one tab, for its later steps to use. */
export class OpenedTabs<Tab extends { closed: boolean; opened: OpenedTabs<Tab>; close(why: string): void }> {
  /** A step is running and has opened no tab yet. Its first tab is exempt from the limit on the rate of popups. */
  isExpected = false;
  readonly #tabs: Tab[] = [];

  /** The newest tab that is still open, counting those that these tabs opened in turn. */
  get latest(): Tab | undefined {
    return this.#tabs.map((tab) => tab.opened.latest ?? tab).findLast(({ closed }) => !closed);
  }

  note(tab: Tab): void {
    if (this.isExpected) this.#tabs.push(tab);
    this.isExpected = false;
  }

  /** Called as an item starts, so that it cannot act on the previous item's tab. */
  closeAll(): void {
    for (const tab of this.#tabs.splice(0)) {
      tab.opened.closeAll();
      tab.close('as its recipe went on to another page');
    }
  }
}
