/** Describes steps and selectors in plain words, for the person. */
import { SAME_LINK } from '#app/contract/page-recipes.ts';
import type { Step } from '#app/contract/recipes.ts';
import { NEW_TAB } from '#app/steps/new-tab.ts';
import { quote } from '#app/base/text.ts';
import { displayPlaceholders } from './placeholders.ts';
import { selectorParts } from './selector-parts.ts';

const ROLE_WORDS: Record<string, string> = {
  input: 'field',
  textarea: 'field',
  textbox: 'field',
  password: 'field',
  number: 'field',
  date: 'field',
  searchbox: 'search field',
  select: 'list',
  combobox: 'list',
  clickable: 'item',
  radio: 'option',
};

function valueInWords(value: unknown): string {
  const text = displayPlaceholders(
    [value]
      .flat()
      .map((each) => (typeof each === 'string' ? each : JSON.stringify(each)))
      .join(', '),
  );
  return /^‹[^›]*›$/.test(text) ? text : quote(text, 200);
}

function partInWords(step: string, isTarget: boolean): string | undefined {
  const words = /(?:text|part|name|label)="((?:\\.|[^"\\])*)"/.exec(step)?.[1]?.replace(/\\(.)/g, '$1');
  const role = /^role=([\w-]+)/.exec(step)?.[1];
  if (step.startsWith('whole=')) return undefined;
  if (role) return `the ${ROLE_WORDS[role] ?? role}${words ? ` ${valueInWords(words)}` : ''}`;
  const tag = /^(input|textarea|select|button)\[name=/.exec(step)?.[1];
  if (tag && words) return `the ${ROLE_WORDS[tag] ?? tag} named ${valueInWords(words)}`;
  if (!words || !/^(row|text)=|aria-label/.test(step)) return valueInWords(step);
  return isTarget
    ? valueInWords(words)
    : `the ${/^row=(tr|li)\b/.test(step) ? 'row' : 'part'} with ${valueInWords(words)}`;
}

export function targetInWords(selector: unknown): string {
  if (typeof selector !== 'string') return 'the page';
  const [last = '', ...outerParts] = selectorParts(selector)
    .filter((step) => step !== SAME_LINK)
    .reverse();
  const whole = /^whole=(".*")$/.exec(last)?.[1];
  // A `whole=` test that only repeats the preceding name adds nothing.
  if (whole && outerParts[0]?.includes(whole)) return targetInWords(outerParts.toReversed().join(' >> '));
  const shows = whole?.slice(1, -1);
  const [target, ...rest] = (shows ? outerParts : [last, ...outerParts]).flatMap(
    (step, index) => partInWords(step, index === 0) ?? [],
  );
  return [shows ? `${target} that shows ${valueInWords(shows)}` : target, ...rest].join(' in ');
}

function tickInWords(checked: unknown, target: string): string | undefined {
  if (typeof checked === 'string') return `Tick or untick ${target}, as ${valueInWords(checked)} says`;
  return checked === undefined ? undefined : `${checked ? 'Tick' : 'Untick'} ${target}`;
}

export function stepInWords({ tool, arguments: input }: Step): string {
  const target = targetInWords(input.selector);
  // A field with suggestions has the role of a list.
  const field = target.replace(/^the list\b/, 'the field');
  const sentences: Record<string, () => string> = {
    web_navigate: () => `Open ${displayPlaceholders(String(input.url))}`,
    web_click: () => tickInWords(input.checked, target) ?? `Click ${target}`,
    web_type: () =>
      `${input.append ? 'Add' : 'Type'} ${valueInWords(input.text)} ${input.append ? 'to' : 'into'} ${field}${input.submit ? ', and press Enter' : ''}`,
    web_select: () => `Choose ${valueInWords(input.values)} in ${target}`,
    web_press: () => `Press ${String(input.keys)}${input.selector ? ` in ${target}` : ''}`,
    web_hover: () => `Point at ${target}`,
    web_drag: () => `Drag ${target} onto ${targetInWords(input.to)}`,
    web_scroll: () => (input.direction ? `Scroll ${target}: ${input.direction as string}` : `Scroll to ${target}`),
    web_upload: () => `Give ${input.paths ? valueInWords(input.paths) : 'a file'} to ${target}`,
    web_dialog: () => (input.accept ? 'Accept the page’s question' : 'Decline the page’s question'),
    web_tabs: () => (input.action === 'reload' ? 'Reload the page' : `Go ${String(input.action)}`),
    web_wait_for: () =>
      `Wait for ${input.selector ? target : valueInWords(input.text ?? input.url)}${input.state === 'hidden' ? ' to go' : ''}`,
    web_read: () => `Read ${target}`,
    web_extract: () => `Copy data from ${target}`,
    web_collect: () => `Copy data from ${target}, on every page`,
    web_save: () => `Save ${target} as a file`,
    web_eval: () => `Run the script ${valueInWords(input.js)}`,
    web_site_tool: () => `Use the site’s tool ${valueInWords(input.name)}`,
  };
  const sentence = Object.hasOwn(sentences, tool) ? (sentences[tool]?.() ?? '') : `Call ${tool}`;
  return input.tab === NEW_TAB ? `${sentence}, in the new tab` : sentence;
}
