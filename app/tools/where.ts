/** The target of the pointer tools: a selector or a point. */
import * as z from 'zod';
import { Failure } from '#app/base/failure.ts';
import type { SelectorOrPoint } from '#app/interfaces/page-actor.ts';
import { selector } from './fields.ts';
import { logSelector } from './log-filters.ts';

export const coordinate = z.number().min(0).optional();
export const where = { selector: selector.optional(), x: coordinate, y: coordinate };
export const loggedWhere = { selector: logSelector, x: true, y: true } as const;

export function whereOf(
  given: { selector?: string; x?: number; y?: number },
  names = 'selector, or both x and y',
): SelectorOrPoint {
  const { selector, x, y } = given;
  if (selector === undefined && x !== undefined && y !== undefined) return { x, y };
  if (selector !== undefined && (x === undefined || y === undefined)) return selector;
  throw new Failure('invalid_arguments', `Give either ${names}.`);
}
