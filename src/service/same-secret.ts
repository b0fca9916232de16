import type { Service } from './context.ts';
import { randomHex } from './ids.ts';

/** Hashes under a new salt differ at a place that says nothing about the secret, however long comparing them takes. */
export function isSameSecret({ sha256 }: Pick<Service, 'sha256'>, given: string, secret: string): boolean {
  const salt = randomHex(16);
  return sha256(salt + given) === sha256(salt + secret);
}
