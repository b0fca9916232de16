import type { Transport } from './vocabulary.ts';

/** What worked last time. Only the probe looks inside. */
export interface ProbeMemory {
  negotiatedAt: number;
  transport: Transport;
}
