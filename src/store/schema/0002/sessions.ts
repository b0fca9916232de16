import type { Schema } from '../schema.ts';

export const sessionsChanges: Schema = () => [];
