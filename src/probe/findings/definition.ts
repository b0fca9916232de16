import type { Finding } from '../result.ts';

/** A severity, a plain message and a fix. An `error` on a server that would be `up` makes it `degraded`. */
type Definition = readonly [severity: Finding['severity'], message: string, fix: string];
export type Definitions = Record<string, Definition>;
