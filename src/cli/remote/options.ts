import { Option } from 'commander';
import { envOption } from '../env-options.ts';
import { repeated } from '../options.ts';

export const DEFAULT_SERVICE_URL = 'http://127.0.0.1:8787';

export interface ServiceFlags {
  service: string;
  key?: string;
}

export const serviceOption = (): Option =>
  envOption('--service <url>', 'a running service').default(DEFAULT_SERVICE_URL);

export const labelOption = (): Option =>
  new Option(
    '--label <key:value>',
    'only monitors with this label, or with a key alone any value; repeat for more',
  ).argParser(repeated);

export const keyOption = (): Option => envOption('--key <key>', "the service's API key");
