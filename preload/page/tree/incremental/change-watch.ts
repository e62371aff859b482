/** Finds the elements that may read differently than at the last read, by their markup or their style. */
import { documentHosts, drawnParent } from '#preload/page/dom/elements.ts';
import { Sheets } from './sheets.ts';
import { isReadProperty, type Shifting } from './style-rules.ts';

/** After more changes than this, reading afresh is as quick. */
const MOST_RECORDS = 3000;
/** These say nothing of an element's descendants, unless a selector names them. */
const OWN_ATTRIBUTE = /^(data-|aria-(?!disabled)|(title|tabindex|value|src|alt|placeholder)$)/;
const NAMING = 'label, [id]';
const NAMING_ATTRIBUTE = /^(id|for|type|aria-labelledby)$/;
/** These are not inherited, and change no descendant's style. */
const BOX_PROPERTY = /^(overflow|opacity|transform|translate|margin|padding|inset|top|left|right|bottom)\b/;
/** The browser's own sheet styles these by their tags, attributes and ancestors alone. */
const PLAIN_TAGS = new Set(
  'a b button code dd div dl dt em h2 h3 h4 i label li ol p pre section small span strong td th time tr ul'.split(' '),
);

export class Changes {
  /** To be read again with all that is in them. */
  readonly restyled = new Set<Element>();
  /** To be read again, around those of their children that have not changed. Holds the ancestors of every change. */
  readonly touched = new Set<Element>();
  /** A label may have found or lost its control. */
  relabelled = false;

  touch(element: Element | null): void {
    for (let at = element; at && !this.touched.has(at); at = drawnParent(at)) this.touched.add(at);
  }

  restyle(element: Element): void {
    this.restyled.add(element);
    this.touch(element);
  }
}

/** Elements that the page's tree has been told something new about. */
const told = new Set<Element>();
let isWatching = false;

export function noteNews(element: Element): void {
  if (isWatching) told.add(element);
}

export class ChangeWatch implements Disposable {
  readonly #sheets: Sheets;
  readonly #shifting: Shifting[];
  readonly #mentions: Set<string>;
  readonly #observer = new MutationObserver((records) => this.#keep(records));
  /** Every class that the page has had since the watch began. */
  readonly #classes = new Set<string>();
  #records: MutationRecord[] | undefined = [];
  #fitting = new Map<string, Element[]>();
  #animated = new Map<Animation, { target: Element; time: string }>();

  /** `undefined` for a page whose styles cannot be followed. */
  static start(): ChangeWatch | undefined {
    const sheets = new Sheets();
    return sheets.isPartial ? undefined : new ChangeWatch(sheets);
  }

  private constructor(sheets: Sheets) {
    this.#sheets = sheets;
    this.#shifting = sheets.shifting;
    this.#mentions = sheets.mentions;
    const all = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
    this.#observer.observe(document, all);
    isWatching = true;
    this.#learnClasses(document.documentElement);
    this.#compareStyles(undefined);
  }

  /** What has changed since the last call. `undefined` if anything may have. */
  take(): Changes | undefined {
    this.#keep(this.#observer.takeRecords());
    if (!this.#records || !this.#sheets.equals(new Sheets())) return undefined;
    const changes = new Changes();
    for (const record of this.#records.splice(0)) this.#addRecord(changes, record);
    for (const element of told) changes.restyle(element);
    told.clear();
    // A shadow tree has its own sheets, which are not followed.
    for (const host of documentHosts()) changes.restyle(host);
    this.#compareStyles(changes);
    return changes;
  }

  /** For this moment: elements with the same key, whose parents have one style, have one style too. */
  styleKeys(): (element: Element, tag: string) => string | undefined {
    const states = new Map<Element, string>();
    const unique = new Set(this.#animated.values().map(({ target }) => target));
    this.#shifting.forEach(({ css, isConditional }, index) => {
      for (const element of this.#fitting.get(css) ?? []) {
        if (isConditional) unique.add(element);
        else states.set(element, `${states.get(element) ?? ''} ${index}`);
      }
    });
    return (element, tag) => {
      if (!PLAIN_TAGS.has(tag) || unique.has(element)) return undefined;
      let key = tag + (states.get(element) ?? '');
      if (element.hasAttributes()) for (const name of element.getAttributeNames()) key += this.#keyOf(element, name);
      return key;
    };
  }

  #keyOf(element: Element, name: string): string {
    if (name === 'href' && !this.#mentions.has('[href')) return '\0href';
    if (name !== 'class' && !this.#bearsOnStyle(name)) return '';
    const value = element.getAttribute(name) ?? '';
    const isIdle = name === 'id' && !this.#mentions.has('[id') && !this.#mentions.has(`#${value.toLowerCase()}`);
    return isIdle ? '' : `\0${name}=${value}`;
  }

  #bearsOnStyle(attribute: string): boolean {
    return !OWN_ATTRIBUTE.test(attribute) || this.#mentions.has(`[${attribute.toLowerCase()}`);
  }

  [Symbol.dispose](): void {
    this.#observer.disconnect();
    this.#records = undefined;
    isWatching = false;
    told.clear();
  }

  #keep(records: MutationRecord[]): void {
    if (!this.#records || this.#records.length + records.length > MOST_RECORDS) this[Symbol.dispose]();
    else this.#records.push(...records);
  }

  #learnClasses(root: Element): void {
    if (!this.#shifting.some(({ classes }) => classes.length > 0)) return;
    const lists = new Set([root, ...root.querySelectorAll('[class]')].map((each) => each.getAttribute('class')));
    for (const list of lists) for (const name of wordsIn(list)) this.#classes.add(name);
  }

  #addRecord(changes: Changes, record: MutationRecord): void {
    const { target, attributeName, addedNodes, removedNodes } = record;
    changes.touch(target instanceof Element ? target : target.parentElement);
    if (attributeName) this.#addAttribute(changes, target as Element, attributeName, record.oldValue);
    const isInLabel = target instanceof Element && target.closest('label') !== null;
    const mayName = (node: Node): boolean =>
      node instanceof Element && (isInLabel || node.matches(NAMING) || node.querySelector(NAMING) !== null);
    changes.relabelled ||= [...addedNodes, ...removedNodes].some(mayName);
    for (const node of addedNodes) {
      if (!(node instanceof Element) || !node.isConnected) continue;
      changes.restyle(node);
      this.#learnClasses(node);
    }
  }

  #addAttribute(changes: Changes, element: Element, name: string, old: string | null): void {
    const now = element.getAttribute(name);
    changes.relabelled ||= NAMING_ATTRIBUTE.test(name);
    if (now === old) return;
    let restyles: boolean;
    if (name === 'class') {
      for (const each of wordsIn(now)) this.#classes.add(each);
      // A control's hint and look may come from its parent's classes.
      for (const child of element.children) changes.touch(child);
      const differing = wordsIn(now).symmetricDifference(wordsIn(old));
      restyles = differing.values().some((each) => this.#mentions.has(`.${each}`));
    } else if (name === 'style') {
      const differing = declarationsIn(now).symmetricDifference(declarationsIn(old));
      const read = [...differing].map((each) => each.split(':', 1)[0] ?? '').filter(isReadProperty);
      restyles = read.some((property) => !BOX_PROPERTY.test(property));
      // A child may ask to inherit one all the same.
      if (read.length > 0) for (const child of element.children) changes.touch(child);
    } else restyles = this.#bearsOnStyle(name);
    if (restyles) changes.restyle(element);
  }

  /** Hover, focus, a ticked sibling and an animation change styles with no change of markup. */
  #compareStyles(changes: Changes | undefined): void {
    const fitting = new Map<string, Element[]>();
    for (const { css, classes, isConditional } of this.#shifting) {
      if (!classes.every((name) => this.#classes.has(name))) continue;
      const now = fitting.get(css) ?? elementsFitting(css);
      fitting.set(css, now);
      const before = this.#fitting.get(css) ?? [];
      if (!changes || (!isConditional && isSameList(now, before))) continue;
      const differing = isConditional ? [...now, ...before] : new Set(now).symmetricDifference(new Set(before));
      for (const element of differing) changes.restyle(element);
    }
    this.#fitting = fitting;

    const animated = new Map<Animation, { target: Element; time: string }>();
    for (const animation of document.getAnimations()) {
      const { target } = animation.effect as KeyframeEffect;
      if (!target) continue;
      const time = `${animation.playState} ${animation.currentTime?.toString()}`;
      animated.set(animation, { target, time });
      if (this.#animated.get(animation)?.time !== time) changes?.restyle(target);
    }
    for (const [animation, { target }] of this.#animated) if (!animated.has(animation)) changes?.restyle(target);
    this.#animated = animated;
  }
}

export function isSameList<Item>(first: readonly Item[], second: readonly Item[]): boolean {
  return first.length === second.length && first.every((item, at) => item === second[at]);
}

function elementsFitting(css: string): Element[] {
  try {
    return [...document.querySelectorAll(css)];
  } catch {
    // A sheet may use a namespace prefix, which a query cannot.
    return [];
  }
}

function wordsIn(list: string | null): Set<string> {
  return new Set(list?.toLowerCase().split(/\s+/));
}

function declarationsIn(style: string | null): Set<string> {
  return new Set(style?.split(';').flatMap((each) => each.trim().toLowerCase() || []));
}
