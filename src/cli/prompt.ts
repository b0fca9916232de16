import { createInterface } from 'node:readline/promises';
import { isInteractive } from './terminal.ts';

export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY) && isInteractive(process.stderr);
}

export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
