import { createHash, hash } from 'node:crypto';

export function sha256(text: string | readonly string[]): string {
  if (typeof text === 'string') return hash('sha256', text);
  return text.reduce((sum, piece) => sum.update(piece), createHash('sha256')).digest('hex');
}
