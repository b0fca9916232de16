import { printable } from '../../base/quote.ts';
import type { Side } from '../model/rules.ts';
import { OTHER_NAMES, type Step } from './shape.ts';

/** A position in a value as a person would write it, such as `filter.tags[]`. Empty for the value itself. */
export function labelBelow(parent: string, step: Step, inTuple = false): string {
  const shortened = parent.length > 120 ? `…${parent.slice(-100)}` : parent;
  if (typeof step === 'number') return `${shortened}[${inTuple ? step : ''}]`;
  const name = step === OTHER_NAMES ? '*' : printable(step) || '""';
  return parent === '' ? name : `${shortened}.${name}`;
}

export function subjectOf(label: string, side: Side): string {
  return label || `the ${side}`;
}

export const MEMBER = { input: 'parameter', output: 'output field' } as const;
