import type { Call } from './schema.ts';

/** Gives each call the name that its result will have. A repeated name is numbered: `search`, `search #2`. */
export function withCallNames<T extends Pick<Call, 'name' | 'tool' | 'prompt' | 'resource'>>(
  calls: readonly T[],
): (T & { name: string })[] {
  const taken = new Set<string>();
  return calls.map((call) => {
    // A URI's query may hold a secret.
    const base = call.name ?? (call.tool ?? call.prompt ?? call.resource?.replace(/\?.*/s, '') ?? '').slice(0, 96);
    let name = base;
    for (let number = 2; taken.has(name); number++) name = `${base} #${number}`;
    taken.add(name);
    return { ...call, name };
  });
}
