import type { Option } from 'commander';
import { envOption } from '../env-options.ts';

export const DEFAULT_SERVICE_URL = 'http://127.0.0.1:8787';

export interface ServiceFlags {
  service: string;
  key?: string;
}

export const serviceOption = (): Option =>
  envOption('--service <url>', 'a running service').default(DEFAULT_SERVICE_URL);

export const keyOption = (): Option => envOption('--key <key>', "the service's API key");
