/** Collects the rows of a virtual list or grid by scrolling, one step per call so that the main process can stop it. */
import type { Gathered, Row } from '#app/contract/page-reading.ts';
import { nextFrame } from '../loading/activity.ts';
import { inReadPass } from '../tree/page-tree.ts';
import { withHeaders, type DrawnRow } from './rows.ts';
import type { VirtualList } from '../structure/virtual.ts';

/** As fractions of the viewport. Steps overlap because pinned rows and columns cover part of it. */
const STEP = { down: 0.75, across: 0.5 };
/** How long to wait for new rows after a scroll. The list may have to fetch them. */
const DRAWING_MS = 1000;
const MAX_DRIFT_ROWS = 3;
const INDEXES = ['aria-rowindex', 'data-index'];

interface Entry {
  order: number;
  /** Its position and content when it was last rendered. */
  top: number;
  signature: string;
  cells: Row;
  isHeader: boolean | undefined;
}

class Gathering {
  readonly #virtual: VirtualList;
  readonly #rowsNow: () => DrawnRow[];
  readonly #limit: number;
  readonly #entries = new Map<string, Entry>();
  readonly #from: { top: number; left: number };
  readonly steps = this.#sweep();
  #reachedEnd = false;
  /** The content rendered at the last check, and its vertical extent. */
  #drawn = { signature: '', top: 0, bottom: 0 };

  constructor(virtual: VirtualList, rowsNow: () => DrawnRow[], limit: number) {
    this.#virtual = virtual;
    this.#rowsNow = rowsNow;
    this.#limit = limit;
    this.#from = { top: virtual.down?.scrollTop ?? 0, left: virtual.across?.scrollLeft ?? 0 };
  }

  async *#sweep(): AsyncGenerator<void> {
    const { down, across } = this.#virtual;
    this.#collect();
    this.#entries.clear();
    await this.#scroll(down, { top: 0 });
    for (let direction = 1; ; direction = -direction) {
      if (across && direction > 0 && across.scrollLeft !== 0) await this.#scroll(across, { left: 0 });
      while (
        across &&
        (await this.#scroll(across, { left: across.scrollLeft + direction * STEP.across * across.clientWidth }))
      )
        yield;
      this.#collect();
      if (this.#body().length > this.#limit) return;
      if (!down || !(await this.#scroll(down, { top: this.#nextTop(down) }))) break;
      yield;
    }
    this.#reachedEnd = true;
  }

  /** Skips past rows that the list has already rendered beyond the viewport. */
  #nextTop({ scrollTop, clientHeight }: Element): number {
    return Math.max(scrollTop + clientHeight, this.#drawn.bottom) - (1 - STEP.down) * clientHeight;
  }

  /** Scrolls and waits for rendering. Returns false if it could not move. */
  async #scroll(scroller: Element | undefined, to: ScrollToOptions): Promise<boolean> {
    if (!scroller) return false;
    const { scrollTop, scrollLeft } = scroller;
    const before = this.#drawn.signature;
    scroller.scrollTo({ ...to, behavior: 'instant' });
    if (Math.abs(scroller.scrollTop - scrollTop) + Math.abs(scroller.scrollLeft - scrollLeft) < 1) return false;
    const end = performance.now() + (to.top === undefined ? DRAWING_MS / 4 : DRAWING_MS);
    for (let last = ''; performance.now() < end; last = this.#drawn.signature) {
      await nextFrame();
      this.#collect();
      const isReady = to.top === undefined ? last !== before : this.#fillsView(scroller);
      if (isReady && last === this.#drawn.signature) break;
    }
    return true;
  }

  #fillsView(scroller: Element): boolean {
    const { top, bottom } = this.#drawn;
    const slack = scroller.clientHeight / 5;
    const list = this.#virtual.holder.element.getBoundingClientRect();
    const origin = originOf(scroller);
    const [from, to] =
      scroller === document.scrollingElement ? [list.top - origin, list.bottom - origin] : [0, Infinity];
    return (
      top <= Math.max(from, scroller.scrollTop) + slack &&
      bottom >= Math.min(to, scroller.scrollTop + scroller.clientHeight) - slack
    );
  }

  #collect(): void {
    const origin = originOf(this.#virtual.down);
    const drawn = { signature: '', top: Infinity, bottom: -Infinity };
    const spans: [top: number, bottom: number][] = [];
    const claimed = new Set<string>();
    let previous = -Infinity;
    inReadPass(() => {
      for (const row of this.#rowsNow()) {
        const cells = row.cells();
        const box = row.element.getBoundingClientRect();
        const index = INDEXES.map((name) => row.element.getAttribute(name)).find(Boolean);
        const [top, signature] = [Math.round(box.top - origin), `${Math.round(box.left)} ${JSON.stringify(cells)}`];
        const key = row.isHeader
          ? `head ${index ?? Object.values(cells).join()}`
          : (index ?? this.#earlierKey(signature, top, box.height, claimed) ?? `${top} ${Math.round(box.left)}`);
        claimed.add(key);
        const old = this.#entries.get(key);
        const known = old?.cells ?? {};
        for (const [name, text] of Object.entries(cells)) known[name] = text || (known[name] ?? '');
        const order = index
          ? Number(index)
          : (old?.order ?? (Math.abs(top - previous) < box.height ? Math.max(top, previous) : top));
        previous = order;
        this.#entries.set(key, { order, top, signature, cells: known, isHeader: row.isHeader });
        drawn.signature += JSON.stringify(cells);
        if (row.isHeader || !Object.values(cells).some(Boolean)) continue;
        spans.push([box.top - origin, box.bottom - origin]);
      }
    });
    // Ignore outliers: a grid keeps the focused row rendered however far away it is.
    const { scrollTop = 0, clientHeight = 0 } = this.#virtual.down ?? {};
    for (const [top, bottom] of spans.sort(([a], [b]) => a - b)) {
      if (bottom < scrollTop || top > Math.max(drawn.bottom + (bottom - top) / 2, scrollTop + clientHeight)) continue;
      drawn.top = Math.min(drawn.top, top);
      drawn.bottom = Math.max(drawn.bottom, bottom);
    }
    this.#drawn = drawn;
  }

  /** Finds the key of a row seen earlier. A list with estimated row heights shifts its rows a little on each scroll. */
  #earlierKey(signature: string, top: number, height: number, claimed: Set<string>): string | undefined {
    const distance = ([, entry]: [string, Entry]): number => Math.abs(entry.top - top);
    const near = this.#entries.entries().filter((each) => each[1].signature === signature && !claimed.has(each[0]));
    const [nearest] = near.toArray().sort((a, b) => distance(a) - distance(b));
    return nearest && distance(nearest) < MAX_DRIFT_ROWS * height ? nearest[0] : undefined;
  }

  #body(): Entry[] {
    const body = [...this.#entries.values()].filter(
      ({ isHeader, cells }) => !isHeader && Object.values(cells).some(Boolean),
    );
    return body.sort((a, b) => a.order - b.order);
  }

  end(): Gathered {
    const { down, across, total } = this.#virtual;
    down?.scrollTo({ top: this.#from.top, behavior: 'instant' });
    across?.scrollTo({ left: this.#from.left, behavior: 'instant' });
    const body = this.#body();
    const cells = body.slice(0, this.#limit).map((entry) => entry.cells);
    const headers = [...this.#entries.values()].filter(({ isHeader }) => isHeader).map((entry) => entry.cells);
    const rows = body[0]?.isHeader === undefined ? cells : withHeaders(headers, cells);
    return { rows, seen: body.length, reachedEnd: this.#reachedEnd, total };
  }
}

/** The viewport y coordinate of the top of the scroller's content. */
function originOf(scroller: Element | undefined): number {
  if (!scroller) return 0;
  return (scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top) - scroller.scrollTop;
}

let gathering: Gathering | undefined;

export function beginGathering(virtual: VirtualList, rowsNow: () => DrawnRow[], limit: number): void {
  gathering = new Gathering(virtual, rowsNow, limit);
}

/** Scrolls one step. Returns false when finished. */
export async function gatherMore(): Promise<boolean> {
  return (await gathering?.steps.next())?.done === false;
}

/** Restores the scroll position and returns the rows. */
export function endGathering(): Gathered {
  const gathered = gathering?.end() ?? { rows: [], seen: 0, reachedEnd: false };
  gathering = undefined;
  return gathered;
}
