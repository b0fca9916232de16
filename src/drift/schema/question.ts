import type { Side } from '../rules.ts';
import type { SchemaNode } from './node.ts';
import type { Shapes } from './shape.ts';

export interface Party {
  root: SchemaNode;
  nodes: SchemaNode[];
  shapes: Shapes;
}

/** The search for values that `source` accepts and `target` refuses. */
export interface Question {
  side: Side;
  /** Whether `source` is the old schema. */
  narrowed: boolean;
  source: Party;
  target: Party;
  /** Whether the values use declared names alone. Only such a value can prove a break. */
  declaredOnly: boolean;
}

/** Callers are hurt by an input that narrows, and by an output that widens. */
export function canHurt({ side, narrowed }: Pick<Question, 'side' | 'narrowed'>): boolean {
  return narrowed === (side === 'input');
}
