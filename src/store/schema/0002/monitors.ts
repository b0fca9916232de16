import type { Schema } from '../schema.ts';

export const monitorsChanges: Schema = () => [];
