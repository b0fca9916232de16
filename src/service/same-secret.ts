import type { Service } from './context.ts';
import { randomHex } from './ids.ts';

/** Safe against timing attacks: with a fresh salt, where the hashes first differ reveals nothing about the secret. */
export function isSameSecret({ sha256 }: Pick<Service, 'sha256'>, given: string, secret: string): boolean {
  const salt = randomHex(16);
  return sha256(salt + given) === sha256(salt + secret);
}
