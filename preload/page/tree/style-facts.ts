/** What an element does with content beyond its box: lets it show, scrolls to it, or cuts it off for good. */
export type Overflow = 'shows' | 'scrolls' | 'clips';

export type Ways = Record<'across' | 'down', boolean>;

const EMPTY_SHAPE = /^inset\((?:[5-9]\d|100)%\)$|^inset\((?:\S+ ){0,3}100%|^(?:circle|ellipse)\(0(?:px|%)/;
const EMPTY_CLIP = /^rect\([01]px, [01]px, [01]px, [01]px\)$/;
/** The gutters of a grid are small negative margins, and hide nothing. */
const FAR_MARGIN = /-(?:[3-9]\d|\d{3})/;
const SMALLEST_GAP_PX = 3;

/** The facts of an element's style that decide how it reads. Each costs a call into the browser, so each is read once. */
export class StyleFacts {
  readonly computed: CSSStyleDeclaration;
  readonly display: string;
  readonly position: string = 'static';
  readonly cursor: string = '';
  readonly visible: boolean = false;
  readonly transparent: boolean = false;
  /** Clipped to nothing, with all that is in it. */
  readonly masked: boolean = false;
  /** Nothing in it is laid out. */
  readonly stops: boolean = true;
  /** The browser leaves its content out of the layout until it is scrolled near. */
  readonly skippable: boolean = false;
  readonly across: Overflow = 'shows';
  readonly down: Overflow = 'shows';
  /** Whether it can stand away from its place in the flow. */
  readonly moves: boolean = false;
  /** Mirrored or rotated, so that its sides are not the screen's. */
  readonly turned: boolean = false;
  readonly struck: boolean = false;
  readonly laysOutRow: boolean = false;
  /** Kept here by `hidesText`. */
  hidesText: boolean | undefined;
  #isComplete = false;
  #keepsSpace: boolean | undefined;
  #scrollsBack: Ways | undefined;
  #gapBefore: boolean | undefined;
  #gapAfter: boolean | undefined;

  constructor(element: Element) {
    const computed = (this.computed = getComputedStyle(element));
    const display = (this.display = computed.display);
    if (display === 'none') return;
    this.stops = false;
    this.cursor = computed.cursor;
    this.visible = computed.visibility === 'visible';
    if (display === 'contents') return;
    const position = (this.position = computed.position);
    this.transparent = computed.opacity === '0';
    this.struck = computed.textDecorationLine.includes('line-through');
    this.moves = this.lifted || (position === 'relative' && computed.inset !== '0px');
    if (display === 'inline' && position === 'static') return;

    this.laysOutRow = display.endsWith('flex') && computed.flexDirection === 'row';
    this.masked = EMPTY_SHAPE.test(computed.clipPath) || (this.lifted && EMPTY_CLIP.test(computed.clip));
    if (display === 'inline') return;
    const { transform, rotate, scale } = computed;
    this.turned = rotate !== 'none' || scale.includes('-') || !/^(none|matrix\([\d.]+, 0, 0, [\d.]+,)/.test(transform);
    this.moves ||= this.turned || transform !== 'none' || scale !== 'none' || computed.translate !== 'none';
    if (/^table-(?!cell|caption)/.test(display)) return;
    this.moves ||= display !== 'table-cell' && FAR_MARGIN.test(computed.margin);
    const { contentVisibility, overflow } = computed;
    this.stops = contentVisibility === 'hidden';
    this.skippable = contentVisibility === 'auto';
    const contained = this.skippable || /paint|strict|content/.test(computed.contain);
    if (overflow === 'visible' && !contained) return;
    const [across = '', down = across] = overflow.split(' ');
    const kind = (value: string): Overflow =>
      value === 'visible' ? (contained ? 'clips' : 'shows') : value === 'clip' ? 'clips' : 'scrolls';
    [this.across, this.down] = [kind(across), kind(down)];
  }

  /** Reads now what is otherwise read on demand. False if that was done before. */
  complete(): boolean {
    if (this.#isComplete) return false;
    [this.#keepsSpace, this.#gapBefore, this.#gapAfter] = [this.keepsSpace, this.gapBefore, this.gapAfter];
    if (this.bounds) this.#scrollsBack = this.scrollsBack;
    return (this.#isComplete = true);
  }

  get lifted(): boolean {
    return this.position === 'absolute' || this.position === 'fixed';
  }

  get bounds(): boolean {
    return this.across !== 'shows' || this.down !== 'shows';
  }

  get keepsSpace(): boolean {
    return (this.#keepsSpace ??= this.computed.whiteSpaceCollapse !== 'collapse');
  }

  get scrollsBack(): Ways {
    return (this.#scrollsBack ??= scrollsBack(this.computed));
  }

  get gapBefore(): boolean {
    return (this.#gapBefore ??= isGap(this.computed.marginLeft) || isGap(this.computed.paddingLeft));
  }

  get gapAfter(): boolean {
    return (this.#gapAfter ??= isGap(this.computed.marginRight) || isGap(this.computed.paddingRight));
  }
}

/** The ways in which a scroller may start at its far end. */
export function scrollsBack({ direction, writingMode, flexDirection, flexWrap }: CSSStyleDeclaration): Ways {
  const both = direction === 'rtl' || writingMode !== 'horizontal-tb' || flexWrap === 'wrap-reverse';
  return { across: both || flexDirection === 'row-reverse', down: both || flexDirection === 'column-reverse' };
}

function isGap(length: string): boolean {
  return parseFloat(length) >= SMALLEST_GAP_PX;
}
