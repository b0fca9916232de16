import type { Schema } from '../schema.ts';

export const directoryChanges: Schema = () => [];
