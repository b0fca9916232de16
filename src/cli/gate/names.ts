import { InputError } from '../../base/errors.ts';
import { splitNames } from '../options.ts';

/** The servers that a flag names. A value is split at its commas unless it is itself a server's name. */
export function serverNames(
  flag: string,
  values: string[] | undefined,
  known: Iterable<string>,
  holder = 'the lock',
): string[] {
  const all = new Set(known);
  const names = (values ?? []).flatMap((value) => (all.has(value) ? value : splitNames(value)));
  if (values?.length && names.length === 0) throw new InputError(`${flag}: give at least one name.`);
  const unknown = names.find((name) => !all.has(name));
  if (unknown !== undefined)
    throw new InputError(`${flag}: ${holder} has no ${unknown}. It has: ${[...all].join(', ')}.`);
  return [...new Set(names)];
}
