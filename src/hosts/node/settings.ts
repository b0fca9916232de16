import type { AddressRange } from '../../net/address.ts';

export const CONFIG_FILE = 'mcp-lookout.yaml';

/** The flags of `serve`. */
export interface ServeSettings {
  host: string;
  port: number;
  db: string;
  config?: string;
  allowPrivate?: AddressRange[];
  hostConcurrency?: number;
  proxy?: string;
  trustProxy?: number;
  publicUrl?: string;
  rateLimit?: number;
  crawl?: boolean;
  contact?: string;
  registry?: URL;
  canaryUrl?: URL;
  heartbeatUrl?: URL;
  smtpUrl?: string;
  mailFrom?: string;
  logLevel: string;
}

/** The flags of `location`. */
export type LocationSettings = Pick<ServeSettings, 'host' | 'port' | 'allowPrivate' | 'canaryUrl' | 'logLevel'>;
