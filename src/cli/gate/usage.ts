// `--usage`, which holds the changes against calls that were really made.
import { note } from '../terminal.ts';
import type { GateResult } from './comparison.ts';

/** `clientNameOf` gives the name that a server has in a client's config, which recorded tool names may start with. */
export async function withUsage(
  results: GateResult[],
  paths: string[] | undefined,
  clientNameOf: (server: string) => string | undefined = () => undefined,
): Promise<GateResult[]> {
  if (!paths) return results;
  const { judgeUsage } = await import('../../hosts/node/usage.ts');
  const compared = results.flatMap((result) => {
    const { name, drift, sides } = result;
    return drift && sides ? { result, server: { name: clientNameOf(name), ...sides, drift } } : [];
  });
  const { drifts, notices } = await judgeUsage(
    compared.map(({ server }) => server),
    paths,
  );
  for (const text of notices) note(text);
  const judged = new Map(compared.map(({ result }, index) => [result, drifts[index]]));
  return results.map((result) => ({ ...result, drift: judged.get(result) ?? result.drift }));
}
