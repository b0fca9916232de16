import type { Schema } from '../schema.ts';

export const alertsChanges: Schema = () => [];
