/** Analyses a style sheet to find which DOM and state changes can affect how the page reads. */

/**
 * A selector that can start or stop matching with no attribute change on the element or its ancestors, as `:hover` can.
 */
export interface DynamicSelector {
  css: string;
  /** It cannot match unless the page has all these classes. */
  classes: string[];
  /** Its rule is in a container query, and so depends on layout. */
  isConditional: boolean;
}

export interface Digest {
  /** Each `.class`, `#id` and `[attribute` that the non-dynamic selectors mention, in lower case. */
  mentions: Set<string>;
  dynamicSelectors: DynamicSelector[];
  media: Set<string>;
  /** Part of the sheet could not be read or analysed. */
  isPartial: boolean;
  /** It is partial only because a sheet has not arrived yet. */
  isWaiting: boolean;
}

/** Properties that at most move boxes. They can be ignored, since geometry is measured again on each read. */
const UNREAD_PROPERTY =
  /^(-webkit-)?(border|outline|box-s|transition|animation|(min-|max-)?(width|height)|z-index|font-(weight|style|family|variant|feature|smoothing)|line-height|letter-|word-|text-(align|overflow|transform|underline)|vertical-align|fill|stroke|(row-|column-)?gap|align-|justify-|grid|flex-(grow|shrink|basis)|order|pointer-events|user-select|object-|scroll|touch-action|caret-|accent-|resize|tap-highlight|will-change|(backdrop-)?filter)/;
const ESCAPE = /\\([\da-f]{1,6}) ?|\\(.)/gi;
const NAME = /[.#]((?:\\[\da-f]{1,6} ?|\\.|[\w\u0080-\uffff-])+)/gi;
const ATTRIBUTE = /\[(?:[\w*]*\|(?!=))?([\w-]+)(?:"(?:\\.|[^"\\])*"|[^\]])*\]/g;
/** Rules for these pseudo-elements count as rules for their element. Other pseudo-elements are never read. */
const READ_PSEUDO = /(?<!\\)::(before|after|details-content)\b.*/;
const DYNAMIC_SYNTAX = /[+~]|:(?!(is|where|not)\(|root\b)/;

export function isReadProperty(name: string): boolean {
  return !UNREAD_PROPERTY.test(name);
}

/** Scripts cannot read cross-origin sheets, so the main process supplies their text. `null` means requested. */
const foreignSheets = new Map<string, { rules: CSSRuleList | undefined } | null>();
const wantedSheets = new Set<string>();

export function takeWantedSheets(): string[] {
  const urls = [...wantedSheets];
  wantedSheets.clear();
  for (const url of urls) foreignSheets.set(url, null);
  return urls;
}

export function learnSheet(url: string, text: string): void {
  const copy = new CSSStyleSheet();
  copy.replaceSync(text);
  // A constructed sheet drops its `@import` rules, so such a copy would be incomplete.
  foreignSheets.set(url, { rules: text.includes('@import') ? undefined : copy.cssRules });
}

export function foreignRulesOf(url: string): CSSRuleList | undefined {
  return foreignSheets.get(url)?.rules;
}

export function digestOf(sheet: CSSStyleSheet): Digest {
  const digest: Digest = {
    mentions: new Set(),
    dynamicSelectors: [],
    media: new Set(),
    isPartial: false,
    isWaiting: false,
  };
  addSheet(digest, sheet);
  return digest;
}

function addSheet(digest: Digest, sheet: CSSStyleSheet): void {
  const rules = rulesOf(sheet);
  if (rules) addRules(digest, rules, [], false);
  else addForeign(digest, sheet.href ?? '');
}

export function rulesOf(sheet: CSSStyleSheet): CSSRuleList | undefined {
  try {
    return sheet.cssRules;
  } catch {
    return undefined;
  }
}

function addForeign(digest: Digest, url: string): void {
  const sheet = foreignSheets.get(url);
  if (sheet === undefined) wantedSheets.add(url);
  if (sheet?.rules) addRules(digest, sheet.rules, [], false);
  else Object.assign(digest, { isPartial: true }, !sheet && { isWaiting: true });
}

function addRules(digest: Digest, rules: CSSRuleList, outer: string[], isConditional: boolean): void {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) {
      const selectors = unnested(splitSelectorList(rule.selectorText), outer);
      if (setsReadProperty(rule.style)) for (const each of selectors) addSelector(digest, each, isConditional);
      if (rule.cssRules.length > 0) addRules(digest, rule.cssRules, selectors, isConditional);
    } else if (rule instanceof CSSNestedDeclarations) {
      if (setsReadProperty(rule.style)) for (const each of outer) addSelector(digest, each, isConditional);
    } else if (rule instanceof CSSImportRule) {
      digest.media.add(rule.media.mediaText);
      if (rule.styleSheet) addSheet(digest, rule.styleSheet);
      else digest.isPartial = digest.isWaiting = true;
    } else if (rule instanceof CSSScopeRule) digest.isPartial = true;
    else if (rule instanceof CSSGroupingRule) {
      if (rule instanceof CSSMediaRule) digest.media.add(rule.conditionText);
      addRules(digest, rule.cssRules, outer, isConditional || rule instanceof CSSContainerRule);
    }
  }
}

function setsReadProperty(style: CSSStyleDeclaration): boolean {
  for (let index = 0; index < style.length; index++) if (isReadProperty(style.item(index))) return true;
  return false;
}

function splitSelectorList(list: string): string[] {
  if (!list.includes(',')) return [list];
  const selectors = [''];
  let depth = 0;
  for (const [token] of list.matchAll(/\\.|"(?:\\.|[^"\\])*"|[(),]|[^\\"(),]+/g)) {
    depth += Number(token === '(') - Number(token === ')');
    if (token === ',' && depth === 0) selectors.push('');
    else selectors[selectors.length - 1] += token;
  }
  return selectors.map((each) => each.trim());
}

function unnested(selectors: string[], outer: string[]): string[] {
  if (outer.length === 0) return selectors;
  const any = `:is(${outer.join()})`;
  // A single leading parent selector is inlined without `:is()`, so that its classes count as required.
  const first = outer.length === 1 ? (outer[0] as string) : any;
  return selectors.map((each) =>
    each.replace(/\\.|"(?:\\.|[^"\\])*"|&/g, (token, at) => (token !== '&' ? token : at === 0 ? first : any)),
  );
}

function addSelector(digest: Digest, selector: string, isConditional: boolean): void {
  const css = selector.replace(READ_PSEUDO, '').replace(/(^|[ >+~])$/, '$1*');
  const attributes = Array.from(css.matchAll(ATTRIBUTE), ([, name = '']) => name.toLowerCase());
  const bare = css.replace(/\\.|\[(?:"(?:\\.|[^"\\])*"|[^\]])*\]/g, (token) => (token.startsWith('[') ? '' : token));
  const syntax = bare.replace(ESCAPE, '_');
  if (syntax.includes('::')) return;
  if (isConditional || DYNAMIC_SYNTAX.test(syntax) || attributes.some((name) => name === 'class' || name === 'style'))
    digest.dynamicSelectors.push({
      css,
      classes: namesIn(outsideBrackets(bare)).flatMap((name) => (name.startsWith('.') ? name.slice(1) : [])),
      isConditional,
    });
  else {
    for (const name of namesIn(bare)) digest.mentions.add(name);
    for (const name of attributes) digest.mentions.add(`[${name}`);
  }
}

function outsideBrackets(selector: string): string {
  let depth = 0;
  return selector.replace(/\\.|[()]|[^\\()]+/g, (token) => {
    depth += Number(token === '(') - Number(token === ')');
    return depth > 0 ? '' : token;
  });
}

function namesIn(selector: string): string[] {
  const unescaped = (_all: string, hex?: string, plain?: string): string =>
    plain ?? String.fromCodePoint(parseInt(hex ?? '', 16));
  return Array.from(selector.matchAll(NAME), ([name]) => name.replace(ESCAPE, unescaped).toLowerCase());
}
