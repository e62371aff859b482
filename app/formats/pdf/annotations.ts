/** The text of a PDF page's annotations: form fields, added text, comments and marks. */
import { clip } from '#app/base/text.ts';

/** An annotation as pdf.js returns it. The library has no type for this. */
export interface Annotation {
  subtype?: string;
  rect: number[];
  annotationFlags?: number;
  fieldType?: string;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  password?: boolean;
  contentsObj?: { str: string };
  textContent?: string[];
}

/** The annotation flags Hidden and NoView. */
const INVISIBLE_FLAGS = 2 | 32;
const MARKS: Record<string, string> = {
  StrikeOut: 'struck out here',
  Redact: 'marked for redaction',
  Stamp: 'stamp',
  Ink: 'drawn by hand',
  FileAttachment: 'attached file',
};

/** Form fields are written in the same form as a web page's controls. */
export function annotationText(annotation: Annotation): string | undefined {
  const { subtype = '', annotationFlags = 0, contentsObj, textContent } = annotation;
  if (annotationFlags & INVISIBLE_FLAGS || subtype === 'Link' || subtype === 'Popup') return undefined;
  if (subtype === 'Widget') return fieldText(annotation);
  const words = oneLine(contentsObj?.str || (textContent?.join(' ') ?? ''));
  const kind = subtype === 'FreeText' ? words && 'added text' : (MARKS[subtype] ?? (words && 'comment'));
  return kind ? `[${kind}${words && `: ${words}`}]` : undefined;
}

function fieldText(field: Annotation): string | undefined {
  const { fieldType, fieldValue, options = [] } = field;
  const label = field.alternativeText || (field.fieldName?.split('.').findLast((part) => /\D/.test(part)) ?? '');
  const control = (role: string, state: string): string =>
    `[${[role, label && JSON.stringify(clip(oneLine(label), 60)), state].filter(Boolean).join(' ')}]`;
  const ticked = (own: string | undefined): string =>
    own !== 'Off' && own && fieldValue === own ? 'checked' : 'unchecked';
  if (field.checkBox) return control('checkbox', ticked(field.exportValue));
  if (field.radioButton) return control('radio', ticked(field.buttonValue));
  if (fieldType === 'Sig') return control('signature', '');
  if (fieldType !== 'Tx' && fieldType !== 'Ch') return undefined;
  const values = [fieldValue ?? []].flat();
  const shown = values.map((value) => options.find(({ exportValue }) => exportValue === value)?.displayValue ?? value);
  const value = field.password && shown.join('') ? '•••' : oneLine(shown.join(', '));
  return control(fieldType === 'Tx' ? 'textbox' : 'combobox', `=${JSON.stringify(value)}`);
}

function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}
