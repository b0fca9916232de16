// A lock or a monitor from version 0.1.0 offers no client capabilities, and a server may list fewer tools to it.
import { listNames } from '../../drift/describe.ts';
import { newEntryConcerns } from '../../drift/entry-diff.ts';
import { withoutIgnored } from '../../drift/ignore.ts';
import type { Tool } from '../../drift/tool-list.ts';
import type { MonitorView } from '../../service/monitors/schemas.ts';
import { EXIT } from '../exit-status.ts';
import type { ObservedServer } from './comparison.ts';
import { baselineOf, type LockedServer } from './lock-file.ts';

function toolsNotIn(tools: Tool[], others: Tool[]): Tool[] {
  const names = new Set(others.map(({ name }) => name));
  return tools.filter(({ name }) => !names.has(name));
}

function describe(side: 'lock' | 'monitor', tools: Tool[]): string {
  const names = listNames(
    tools.map(({ name }) => name),
    10,
    (name) => name.slice(0, 64),
  );
  return `Only the ${side} offers elicitation, sampling and roots, which may be why only it has ${names}.`;
}

/** Where only one side offers the capabilities, a tool that only that side has is not drift. */
export function withOffersReconciled(
  server: ObservedServer,
  locked: LockedServer,
  { offersCapabilities, drift }: Pick<MonitorView, 'offersCapabilities' | 'drift'>,
): ObservedServer {
  const { snapshot } = server;
  if (!snapshot || offersCapabilities === Boolean(locked.source.offerCapabilities)) return server;
  if (offersCapabilities) {
    const extra = toolsNotIn(snapshot.tools, locked.snapshot.tools).filter(
      (tool) => newEntryConcerns(tool).length === 0,
    );
    if (extra.length === 0) return server;
    const note = `${describe('monitor', extra)} Such tools are not compared until they are locked.`;
    return { ...server, snapshot: { ...snapshot, tools: toolsNotIn(snapshot.tools, extra) }, notes: [note] };
  }
  const { tools } = withoutIgnored(locked.snapshot, baselineOf(locked)?.ignore ?? []);
  // A tool that the monitor saw go is really gone. Any other may be, so the server cannot pass.
  const unseen = toolsNotIn(tools, snapshot.tools).filter(({ name }) => !drift?.removed.includes(name));
  if (unseen.length === 0) return server;
  const message = `${describe('lock', unseen)} Verify without --service, or delete the monitor and create it again.`;
  return {
    ...server,
    snapshot: { ...snapshot, tools: [...snapshot.tools, ...unseen] },
    problem: server.problem ?? { code: 'tools_not_monitored', message, exit: EXIT.notJudged },
  };
}
