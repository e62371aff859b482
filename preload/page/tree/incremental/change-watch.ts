/** Finds the elements whose markup or style may have changed since the last read. */
import { documentHosts, flatParent } from '#preload/page/dom/elements.ts';
import { Sheets } from './sheets.ts';
import { isReadProperty, type DynamicSelector } from './style-rules.ts';

/** Beyond this many mutations, a full rebuild is as fast. */
const MAX_RECORDS = 3000;
/** Attributes that do not affect descendants, unless a CSS selector mentions them. */
const OWN_ATTRIBUTE = /^(data-|aria-(?!disabled)|(title|tabindex|value|src|alt|placeholder)$)/;
const LABELLING = 'label, [id]';
const LABELLING_ATTRIBUTE = /^(id|for|type|aria-labelledby)$/;
/** These are not inherited, and change no descendant's style. */
const BOX_PROPERTY = /^(overflow|opacity|transform|translate|margin|padding|inset|top|left|right|bottom)\b/;
/** Tags whose default style depends only on tag, attributes and ancestors, and so can be shared. */
const PLAIN_TAGS = new Set(
  'a b button code dd div dl dt em h2 h3 h4 i label li ol p pre section small span strong td th time tr ul'.split(' '),
);

export class Changes {
  /** Elements to rebuild with all their descendants. */
  readonly restyled = new Set<Element>();
  /** Elements to rebuild while reusing their unchanged children. Includes the ancestors of every change. */
  readonly touched = new Set<Element>();
  /** The association between a label and its control may have changed. */
  relabelled = false;

  touch(element: Element | null): void {
    for (let at = element; at && !this.touched.has(at); at = flatParent(at)) this.touched.add(at);
  }

  restyle(element: Element): void {
    this.restyled.add(element);
    this.touch(element);
  }
}

/** Elements to rebuild although they have not mutated, such as those found to have a click listener. */
const invalidated = new Set<Element>();
let isWatching = false;

export function invalidateNode(element: Element): void {
  if (isWatching) invalidated.add(element);
}

export class ChangeWatch implements Disposable {
  readonly #sheets: Sheets;
  readonly #dynamicSelectors: DynamicSelector[];
  readonly #mentions: Set<string>;
  readonly #observer = new MutationObserver((records) => this.#queue(records));
  /** Every class that the page has had since the watch began. */
  readonly #classes = new Set<string>();
  #records: MutationRecord[] | undefined = [];
  #matches = new Map<string, Element[]>();
  #animated = new Map<Animation, { target: Element; time: string }>();

  /** Returns `undefined` if the page's style sheets cannot be fully analysed. */
  static start(): ChangeWatch | undefined {
    const sheets = new Sheets();
    return sheets.isPartial ? undefined : new ChangeWatch(sheets);
  }

  private constructor(sheets: Sheets) {
    this.#sheets = sheets;
    this.#dynamicSelectors = sheets.dynamicSelectors;
    this.#mentions = sheets.mentions;
    const all = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };
    this.#observer.observe(document, all);
    isWatching = true;
    this.#learnClasses(document.documentElement);
    this.#compareStyles(undefined);
  }

  /** Returns the changes since the last call, or `undefined` if a full rebuild is needed. */
  take(): Changes | undefined {
    this.#queue(this.#observer.takeRecords());
    if (!this.#records || !this.#sheets.equals(new Sheets())) return undefined;
    const changes = new Changes();
    for (const record of this.#records.splice(0)) this.#addRecord(changes, record);
    for (const element of invalidated) changes.restyle(element);
    invalidated.clear();
    // Shadow trees have their own sheets, which are not tracked.
    for (const host of documentHosts()) changes.restyle(host);
    this.#compareStyles(changes);
    return changes;
  }

  /**
   * Returns a key function, valid for this read. Elements with equal keys and the same parent style have the same
   * style.
   */
  styleKeys(): (element: Element, tag: string) => string | undefined {
    const states = new Map<Element, string>();
    const unique = new Set(this.#animated.values().map(({ target }) => target));
    this.#dynamicSelectors.forEach(({ css, isConditional }, index) => {
      for (const element of this.#matches.get(css) ?? []) {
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
    if (name !== 'class' && !this.#affectsStyle(name)) return '';
    const value = element.getAttribute(name) ?? '';
    const isUnusedId = name === 'id' && !this.#mentions.has('[id') && !this.#mentions.has(`#${value.toLowerCase()}`);
    return isUnusedId ? '' : `\0${name}=${value}`;
  }

  #affectsStyle(attribute: string): boolean {
    return !OWN_ATTRIBUTE.test(attribute) || this.#mentions.has(`[${attribute.toLowerCase()}`);
  }

  [Symbol.dispose](): void {
    this.#observer.disconnect();
    this.#records = undefined;
    isWatching = false;
    invalidated.clear();
  }

  #queue(records: MutationRecord[]): void {
    if (!this.#records || this.#records.length + records.length > MAX_RECORDS) this[Symbol.dispose]();
    else this.#records.push(...records);
  }

  #learnClasses(root: Element): void {
    if (!this.#dynamicSelectors.some(({ classes }) => classes.length > 0)) return;
    const lists = new Set([root, ...root.querySelectorAll('[class]')].map((each) => each.getAttribute('class')));
    for (const list of lists) for (const name of wordsIn(list)) this.#classes.add(name);
  }

  #addRecord(changes: Changes, record: MutationRecord): void {
    const { target, attributeName, addedNodes, removedNodes } = record;
    changes.touch(target instanceof Element ? target : target.parentElement);
    if (attributeName) this.#addAttribute(changes, target as Element, attributeName, record.oldValue);
    const isInLabel = target instanceof Element && target.closest('label') !== null;
    const mayName = (node: Node): boolean =>
      node instanceof Element && (isInLabel || node.matches(LABELLING) || node.querySelector(LABELLING) !== null);
    changes.relabelled ||= [...addedNodes, ...removedNodes].some(mayName);
    for (const node of addedNodes) {
      if (!(node instanceof Element) || !node.isConnected) continue;
      changes.restyle(node);
      this.#learnClasses(node);
    }
  }

  #addAttribute(changes: Changes, element: Element, name: string, old: string | null): void {
    const now = element.getAttribute(name);
    changes.relabelled ||= LABELLING_ATTRIBUTE.test(name);
    if (now === old) return;
    let restyles: boolean;
    if (name === 'class') {
      for (const each of wordsIn(now)) this.#classes.add(each);
      // A control's hint and states may come from its parent's classes.
      for (const child of element.children) changes.touch(child);
      const differing = wordsIn(now).symmetricDifference(wordsIn(old));
      restyles = differing.values().some((each) => this.#mentions.has(`.${each}`));
    } else if (name === 'style') {
      const differing = declarationsIn(now).symmetricDifference(declarationsIn(old));
      const read = [...differing].map((each) => each.split(':', 1)[0] ?? '').filter(isReadProperty);
      restyles = read.some((property) => !BOX_PROPERTY.test(property));
      // A child can still inherit such a property explicitly.
      if (read.length > 0) for (const child of element.children) changes.touch(child);
    } else restyles = this.#affectsStyle(name);
    if (restyles) changes.restyle(element);
  }

  /** Finds style changes that involve no mutation: hover, focus, a checked sibling or an animation. */
  #compareStyles(changes: Changes | undefined): void {
    const matches = new Map<string, Element[]>();
    for (const { css, classes, isConditional } of this.#dynamicSelectors) {
      if (!classes.every((name) => this.#classes.has(name))) continue;
      const now = matches.get(css) ?? elementsMatching(css);
      matches.set(css, now);
      const before = this.#matches.get(css) ?? [];
      if (!changes || (!isConditional && isSameList(now, before))) continue;
      const differing = isConditional ? [...now, ...before] : new Set(now).symmetricDifference(new Set(before));
      for (const element of differing) changes.restyle(element);
    }
    this.#matches = matches;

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

function elementsMatching(css: string): Element[] {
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
