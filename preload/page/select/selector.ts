/** The selectors that tools take: CSS, `text=`, `role=`, and `A >> B`. */
import { MAIN_CONTENT } from '#app/contract/page-reading.ts';
import { SAME_LINK } from '#app/contract/page-recipes.ts';
import { isFrame, queryDeep } from '../dom/elements.ts';
import { folded } from '../dom/words.ts';
import { mainsIn } from '../structure/main.ts';
import { outermost } from '../tree/node.ts';
import { nodeOf } from '../tree/page-tree.ts';
import { isSeen } from '../tree/seen.ts';
import { compileRole } from './by-role.ts';
import { compileRow, compileWhole } from './by-row.ts';
import { bestByText, holdsText } from './by-text.ts';
import { compileCss } from './css.ts';
import { isSameLink } from './same-link.ts';

type Root = Document | Element;

interface Step {
  source: string;
  all(root: Root): Element[];
  /** The folded text of a `text=` step. */
  words?: string;
}

export interface Selection {
  elements: Element[];
  /** The folded text of the last step, if it is `text=`. */
  words?: string;
  /** Frames that a step matched, each with the remaining steps to run in its document. */
  onward: { frame: Element; rest: string }[];
}

/** A quote counts only at the start of a value, so that an apostrophe in `text=` does not open a string. */
const QUOTED_OR_ARROWS = /(?<=[=(]\s*)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|>>/g;

/** Returns `undefined` if the selector is invalid. */
export function select(selector: string, root: Root = document): Selection | undefined {
  const steps = splitSteps(selector).map(compileStep);
  if (!steps.every((step) => step !== undefined)) return undefined;
  const onward: Selection['onward'] = [];
  let roots = [root];
  steps.forEach((step, index) => {
    const rest = steps.slice(index).map(({ source }) => source);
    for (const frame of roots)
      if (frame instanceof Element && isFrame(frame)) onward.push({ frame, rest: rest.join(' >> ') });
    roots = [...new Set(roots.flatMap((each) => step.all(each)))];
    if (step.source === SAME_LINK) roots = withoutRepeats(roots as Element[]);
  });
  return { elements: roots as Element[], words: steps.at(-1)?.words, onward };
}

export function splitSteps(selector: string): string[] {
  const cuts = [...selector.matchAll(QUOTED_OR_ARROWS)].filter(([found]) => found === '>>').map(({ index }) => index);
  const sources = [-2, ...cuts].map((cut, index) => selector.slice(cut + 2, cuts[index]).trim());
  // An empty step means that the arrows are part of the text, as in `text=Next >>`.
  return sources.includes('') ? [selector] : sources;
}

function withoutRepeats(links: Element[]): Element[] {
  const first = links.find(isSeen);
  return links.filter((link) => link === first || !first || !isSameLink(first, link));
}

function compileStep(source: string): Step | undefined {
  if (source === SAME_LINK) return { source, all: (root) => (root instanceof Element ? [root] : []) };
  const [, kind = 'css', body = source] = /^(text|role|row|whole|css)\s*=\s*([^]*)$/i.exec(source) ?? [];
  if (kind.toLowerCase() === 'text') {
    const asked = /^(["'])([^]*)\1$/.exec(body)?.[2]?.replace(/\\(["'\\])/g, '$1') ?? body;
    const words = folded(asked);
    return words ? { source, words, all: (root) => bestByText(asked, root) } : undefined;
  }
  if (source === MAIN_CONTENT || source === 'dialog') return { source, all: (root) => regionsIn(root, source) };
  const compile = { role: compileRole, row: compileRow, whole: compileWhole }[kind.toLowerCase()];
  const compiled = compile ? compile(body) : compileCss(body, holdsText);
  return compiled && { source, all: (root) => compiled.all(root) };
}

/** Finds dialogs or main content, including elements that only look like them. */
function regionsIn(root: Root, kind: string): Element[] {
  const stated = kind === 'dialog' ? queryDeep('dialog', root) : [];
  const top = stated.some(isSeen) ? undefined : nodeOf(root);
  if (!top) return stated;
  const found = kind === 'dialog' ? outermost(top, (node) => node.kind === kind && node.shown) : mainsIn(top);
  return found.length > 0 ? found.map(({ element }) => element) : stated;
}
