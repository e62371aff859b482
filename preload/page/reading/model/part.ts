import { isClosedOff, type Place } from '../../dom/place.ts';

/** `picture`, `gauge`, `formula`, `field` and `editor` have their words in `says`. */
export type Kind =
  | 'plain'
  | 'break'
  | 'heading'
  | 'item'
  | 'row'
  | 'code'
  | 'dialog'
  | 'frame'
  | 'picture'
  | 'gauge'
  | 'formula'
  | 'field'
  | 'editor';

export interface Control {
  /** The part's own element, or the hidden field that a label is drawn for. */
  element: Element;
  role: string;
  name: string;
  /** It has no name, and `name` is only a guess at its purpose. */
  isHint: boolean;
  states: string[];
  /** Its content is laid out after it. Otherwise its words are in its name or value, and only `inner` follows. */
  isContainer: boolean;
  inner: Part[];
}

/** An element as a person sees it. A part is never changed but for its caches: a change makes a new one. */
export interface Part {
  element: Element;
  tag: string;
  /** The role that it states. */
  role: string | undefined;
  place: Place;
  kind: Kind;
  /** What sets it off from its neighbours. */
  edge: 'none' | 'space' | 'line';
  shown: boolean;
  /** In reading order. Text that cannot be seen is left out. */
  children: (Part | string)[];
  says: string;
  /** States of what is no control, such as a sorted column. */
  marks: string;
  control: Control | undefined;
  /** A label whose words are told as its control's name. */
  isQuiet: boolean;
  holdsControl: boolean;
  /** It is, or holds, something that cannot be put in one line. */
  holdsStructure: boolean;
  /** What it rests on besides its own markup and style. */
  rests: Rests | undefined;
  /** It, or something in it, has to be checked at every look. */
  isLively: boolean;
  /** How many elements it is made of. */
  size: number;
  /** The last look that came to it. */
  pass: number;
  text: string | undefined;
  folded: string | undefined;
  names: string[] | undefined;
  written: Written | undefined;
}

export interface Rests {
  /** On something that gives no sign of changing, so that it is read again every time. */
  always?: boolean;
  /** On something that this tells to be as it was, such as a field's value. */
  holds?: () => boolean;
  /** On which elements label its control. */
  labellers?: readonly Element[];
  /** On the content of these. */
  sources?: Element[];
}

/** A block's Markdown. */
export interface Written {
  listDepth: number;
  text: string;
}

/** Whether the part itself can change with no sign in its markup or style. */
export function restsOnMore({ place, rests }: Part): boolean {
  if (place.measured || (place.cut && !isClosedOff(place))) return true;
  return rests !== undefined && (rests.always === true || rests.holds !== undefined || !!rests.sources?.length);
}

export function partsIn({ children }: Part): Part[] {
  return children.filter((child) => typeof child !== 'string');
}

/** Calls `visit` on the part and all below it, in reading order, but not below a part for which it gives `false`. */
export function eachPart(part: Part, visit: (part: Part) => boolean | void): void {
  if (visit(part) === false) return;
  for (const child of part.children) if (typeof child !== 'string') eachPart(child, visit);
}

/** The outermost parts below this one that pass the test. */
export function outermost(part: Part, fits: (part: Part) => boolean): Part[] {
  const found: Part[] = [];
  eachPart(part, (each) => each === part || !fits(each) || (found.push(each), false));
  return found;
}
