import type { Schema } from '../schema.ts';

export const historyChanges: Schema = () => [];
