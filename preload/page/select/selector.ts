/** The selectors that tools take: CSS, `text=`, `role=`, and `A >> B`. */
import { isFrame } from '../dom/elements.ts';
import { folded } from '../dom/words.ts';
import { compileRole } from './by-role.ts';
import { compileRow, compileWhole } from './by-row.ts';
import { bestByText, holdsText } from './by-text.ts';
import { compileCss } from './css.ts';

type Root = Document | Element;

interface Step {
  source: string;
  all(root: Root): Element[];
  /** What a `text=` step asks for, folded. */
  words?: string;
}

export interface Selection {
  elements: Element[];
  /** What the last step asked for, if it is `text=`. */
  words?: string;
  /** Frames that a step came upon, with the steps that are left for their documents. */
  onward: { frame: Element; rest: string }[];
}

/** A quote counts only where a value begins, so that an apostrophe in `text=` is none. */
const QUOTED_OR_ARROWS = /(?<=[=(]\s*)(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|>>/g;

/** `undefined` unless the selector is valid. */
export function select(selector: string, root: Root = document): Selection | undefined {
  const steps = sourcesOf(selector).map(compileStep);
  if (!steps.every((step) => step !== undefined)) return undefined;
  const onward: Selection['onward'] = [];
  let roots = [root];
  steps.forEach((step, index) => {
    const rest = steps.slice(index).map(({ source }) => source);
    for (const frame of roots)
      if (frame instanceof Element && isFrame(frame)) onward.push({ frame, rest: rest.join(' >> ') });
    roots = [...new Set(roots.flatMap((each) => step.all(each)))];
  });
  return { elements: roots as Element[], words: steps.at(-1)?.words, onward };
}

export function sourcesOf(selector: string): string[] {
  const cuts = [...selector.matchAll(QUOTED_OR_ARROWS)].filter(([found]) => found === '>>').map(({ index }) => index);
  const sources = [-2, ...cuts].map((cut, index) => selector.slice(cut + 2, cuts[index]).trim());
  // As in `text=Next >>`, where the arrows are among the words.
  return sources.includes('') ? [selector] : sources;
}

function compileStep(source: string): Step | undefined {
  const [, kind = 'css', body = source] = /^(text|role|row|whole|css)\s*=\s*([^]*)$/i.exec(source) ?? [];
  if (kind.toLowerCase() === 'text') {
    const words = folded(/^(["'])([^]*)\1$/.exec(body)?.[2]?.replace(/\\(["'\\])/g, '$1') ?? body);
    return words ? { source, words, all: (root) => bestByText(words, root) } : undefined;
  }
  const compile = { role: compileRole, row: compileRow, whole: compileWhole }[kind.toLowerCase()];
  const compiled = compile ? compile(body) : compileCss(body, holdsText);
  return compiled && { source, all: (root) => compiled.all(root) };
}
