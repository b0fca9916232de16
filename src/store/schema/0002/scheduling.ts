import type { Schema } from '../schema.ts';

export const schedulingChanges: Schema = () => [];
