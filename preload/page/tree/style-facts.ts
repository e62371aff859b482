/** What happens to content that overflows an element's box. */
export type Overflow = 'shows' | 'scrolls' | 'clips';

export type Axes = Record<'across' | 'down', boolean>;

const EMPTY_SHAPE = /^inset\((?:[5-9]\d|100)%\)$|^inset\((?:\S+ ){0,3}100%|^(?:circle|ellipse)\(0(?:px|%)/;
const EMPTY_CLIP = /^rect\([01]px, [01]px, [01]px, [01]px\)$/;
/** Only large negative margins can hide content. Small ones are grid gutters. */
const FAR_MARGIN = /-(?:[3-9]\d|\d{3})/;
const SMALLEST_GAP_PX = 3;

/** The computed style properties that affect reading. Each is a call into the browser, so each is read at most once. */
export class StyleFacts {
  readonly computed: CSSStyleDeclaration;
  readonly display: string;
  readonly position: string = 'static';
  readonly cursor: string = '';
  readonly visible: boolean = false;
  readonly transparent: boolean = false;
  /** `clip` or `clip-path` hides it completely. */
  readonly masked: boolean = false;
  /** Its content is not laid out. */
  readonly skipsContent: boolean = true;
  /** It has `content-visibility: auto`, so its content is laid out only when near the viewport. */
  readonly skippable: boolean = false;
  readonly across: Overflow = 'shows';
  readonly down: Overflow = 'shows';
  /** It may be drawn away from its place in the normal flow. */
  readonly displaced: boolean = false;
  /** It is mirrored or rotated, so its axes differ from the screen's. */
  readonly rotated: boolean = false;
  readonly struck: boolean = false;
  readonly isFlexRow: boolean = false;
  /** The cached result of `hidesText()`. */
  hidesText: boolean | undefined;
  #isComplete = false;
  #keepsSpace: boolean | undefined;
  #scrollsBack: Axes | undefined;
  #gapBefore: boolean | undefined;
  #gapAfter: boolean | undefined;

  constructor(element: Element) {
    const computed = (this.computed = getComputedStyle(element));
    const display = (this.display = computed.display);
    if (display === 'none') return;
    this.skipsContent = false;
    this.cursor = computed.cursor;
    this.visible = computed.visibility === 'visible';
    if (display === 'contents') return;
    const position = (this.position = computed.position);
    this.transparent = computed.opacity === '0';
    this.struck = computed.textDecorationLine.includes('line-through');
    this.displaced = this.outOfFlow || (position === 'relative' && computed.inset !== '0px');
    if (display === 'inline' && position === 'static') return;

    this.isFlexRow = display.endsWith('flex') && computed.flexDirection === 'row';
    this.masked = EMPTY_SHAPE.test(computed.clipPath) || (this.outOfFlow && EMPTY_CLIP.test(computed.clip));
    if (display === 'inline') return;
    const { transform, rotate, scale } = computed;
    this.rotated = rotate !== 'none' || scale.includes('-') || !/^(none|matrix\([\d.]+, 0, 0, [\d.]+,)/.test(transform);
    this.displaced ||= this.rotated || transform !== 'none' || scale !== 'none' || computed.translate !== 'none';
    if (/^table-(?!cell|caption)/.test(display)) return;
    this.displaced ||= display !== 'table-cell' && FAR_MARGIN.test(computed.margin);
    const { contentVisibility, overflow } = computed;
    this.skipsContent = contentVisibility === 'hidden';
    this.skippable = contentVisibility === 'auto';
    const contained = this.skippable || /paint|strict|content/.test(computed.contain);
    if (overflow === 'visible' && !contained) return;
    const [across = '', down = across] = overflow.split(' ');
    const kind = (value: string): Overflow =>
      value === 'visible' ? (contained ? 'clips' : 'shows') : value === 'clip' ? 'clips' : 'scrolls';
    [this.across, this.down] = [kind(across), kind(down)];
  }

  /** Reads all the lazy properties now. Returns false if that was already done. */
  complete(): boolean {
    if (this.#isComplete) return false;
    [this.#keepsSpace, this.#gapBefore, this.#gapAfter] = [this.keepsSpace, this.gapBefore, this.gapAfter];
    if (this.limitsOverflow) this.#scrollsBack = this.scrollsBack;
    return (this.#isComplete = true);
  }

  get outOfFlow(): boolean {
    return this.position === 'absolute' || this.position === 'fixed';
  }

  get limitsOverflow(): boolean {
    return this.across !== 'shows' || this.down !== 'shows';
  }

  get keepsSpace(): boolean {
    return (this.#keepsSpace ??= this.computed.whiteSpaceCollapse !== 'collapse');
  }

  get scrollsBack(): Axes {
    return (this.#scrollsBack ??= scrollsBack(this.computed));
  }

  get gapBefore(): boolean {
    return (this.#gapBefore ??= isGap(this.computed.marginLeft) || isGap(this.computed.paddingLeft));
  }

  get gapAfter(): boolean {
    return (this.#gapAfter ??= isGap(this.computed.marginRight) || isGap(this.computed.paddingRight));
  }
}

/** The axes on which a scroll container starts at its far end, as in right-to-left or reversed layouts. */
export function scrollsBack({ direction, writingMode, flexDirection, flexWrap }: CSSStyleDeclaration): Axes {
  const both = direction === 'rtl' || writingMode !== 'horizontal-tb' || flexWrap === 'wrap-reverse';
  return { across: both || flexDirection === 'row-reverse', down: both || flexDirection === 'column-reverse' };
}

function isGap(length: string): boolean {
  return parseFloat(length) >= SMALLEST_GAP_PX;
}
