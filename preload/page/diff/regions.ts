import type { Regions } from '../../../app/contract/page-loading.ts';
import { idOf, treesOf } from '../dom/elements.ts';
import { isSeen } from '../tree/seen.ts';
import { printable } from '../dom/words.ts';
import { readingApi } from '../reading-api.ts';
import { ALERT, LONGEST_ALERT_CHARS, touched } from './touched.ts';

const INVALID = '[aria-invalid=true], :is(input, select, textarea):user-invalid';
const OPENED = 'dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], :popover-open';
const NAVIGATION = `nav, [role=navigation], [role=menubar], [role=banner], [role=contentinfo], [role=doc-toc],
  :is(header, footer):not(:is(main, article, section, dialog, [role]) *), #toc, [class~=toc], [class*=table-of-contents i]`;
const MAYBE_CALENDAR = 'table, [role=grid], [class*=calendar i], [class*=datepicker i], [class*=days i]';
const MONTH_END = /25\D{0,40}26\D{0,40}27\D{0,40}28/;
const LONGEST_CALENDAR_CHARS = 400;
const MAX_OF_A_KIND = 40;

export function regions(): Regions {
  const trees = [...treesOf()];
  const all = (css: string): Element[] => trees.flatMap((tree) => [...tree.querySelectorAll(css)]);
  const invalid = all(INVALID);
  const alerts = [
    ...invalid.flatMap((field) => [field, ...named(field, 'aria-errormessage'), ...named(field, 'aria-describedby')]),
    ...all(ALERT).filter((each) => shownLength(each) > 0 && shownLength(each) < LONGEST_ALERT_CHARS),
  ];
  const calendars = all(MAYBE_CALENDAR).filter(
    (each) => shownLength(each) < LONGEST_CALENDAR_CHARS && MONTH_END.test(each.textContent.replace(/\s+/g, '')),
  );
  return {
    alerts: [textOf(alerts), ...touched.alerts.values().map(printable)].join('\n'),
    opened: textOf([...all(OPENED), ...touched.path.flatMap((each) => named(each, 'aria-controls'))]),
    routine: textOf([...calendars, ...all(NAVIGATION)]),
    target: touched.path.map(idOf),
  };
}

function shownLength(element: Element): number {
  return element.textContent.replace(/\s+/g, '').length;
}

function named(element: Element, attribute: string): Element[] {
  const tree = element.getRootNode() as Document | ShadowRoot;
  const ids = element.isConnected ? (element.getAttribute(attribute)?.split(/\s+/) ?? []) : [];
  return ids.flatMap((id) => tree.getElementById(id) ?? []);
}

function textOf(elements: Element[]): string {
  const shown = new Set(elements).values().filter(isSeen).take(MAX_OF_A_KIND);
  return Array.from(shown, (element) => readingApi.read('text', idOf(element)).text).join('\n');
}
