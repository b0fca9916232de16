import type { Side } from '../model/rules.ts';
import type { SchemaNode } from './node.ts';
import type { Shapes } from './shape.ts';

export interface ComparedSchema {
  root: SchemaNode;
  nodes: SchemaNode[];
  shapes: Shapes;
}

/** The search for values that `source` accepts and `target` refuses. */
export interface InclusionQuery {
  side: Side;
  /** Whether `source` is the old schema. */
  narrowed: boolean;
  source: ComparedSchema;
  target: ComparedSchema;
  /** Whether the values use declared names alone. Only such a value can prove a break. */
  declaredOnly: boolean;
}

/** An input that narrows can break callers, and so can an output that widens. */
export function canBreak({ side, narrowed }: Pick<InclusionQuery, 'side' | 'narrowed'>): boolean {
  return narrowed === (side === 'input');
}
