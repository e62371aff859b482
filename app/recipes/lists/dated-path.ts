import { isAbsolute } from 'node:path';
import { Failure, messageOf } from '#app/base/failure.ts';
import { expandHome } from '#app/files/paths.ts';
import { quote } from '#app/base/text.ts';
import { fillPlaceholders, parametersIn } from '../placeholders.ts';

/** Expands a path such as `~/prices {{today:yyyy-MM-dd}}.csv` for the given day. */
export function datedPath(typed: string, day: Date): string {
  const refuse = (fault: string): never => {
    throw new Failure('invalid_arguments', `${quote(typed, 300)} ${fault}.`);
  };
  const path = expandHome(typed.trim());
  const advice = 'Write a date as {{today:yyyy-MM-dd}}';
  if (!isAbsolute(path)) refuse('is not a whole path. Choose the file, or begin with / or ~/');
  if (parametersIn({ path }).length > 0) refuse(`has a placeholder that is no date. ${advice}`);
  // In date-fns, Y is the week-numbering year and D the day of the year.
  if (/\{\{\w+:[^}]*[YD]/.test(path)) refuse(`has Y or D in a date. ${advice}`);
  try {
    return fillPlaceholders({ path }, new Map(), day).path as string;
  } catch (error) {
    return refuse(`has a date that cannot be written: ${messageOf(error)}. ${advice}`);
  }
}
