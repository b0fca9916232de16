// Holds the drift of several servers against the calls in a stream of recordings, in one pass.
import { getOrCreate } from '../base/memo.ts';
import type { Drift } from '../drift/model/drift.ts';
import type { Snapshot } from '../drift/snapshot.ts';
import { findCalls } from './find-calls.ts';
import type { RecordedCall } from './formats.ts';
import { type NameMatch, nameMatcher } from './names.ts';
import { Repeats } from './repeats.ts';
import { type CallSite, ServerUsage } from './server-usage.ts';

/** No client sends a longer name. With the next limit, this bounds the memory that names take. */
const MAX_NAME_LENGTH = 512;
const MAX_CACHED_NAMES = 10_000;

export interface ComparedServer {
  /** Its name in the client's config, if it has one. */
  name?: string | undefined;
  before: Snapshot;
  after: Snapshot;
  drift: Drift;
}

export interface FileCounts {
  /** To any server, whether compared or not. */
  calls: number;
  /** The records that look like calls and are not valid JSON, and the line of the first. */
  unreadable: number;
  firstUnreadableLine: number | undefined;
}

export class Usage {
  private readonly servers: ServerUsage[];
  private readonly matchName: (recorded: string) => NameMatch[];
  private readonly matches = new Map<string, { found: NameMatch[]; key: string }>();
  private readonly repeats = new Repeats();

  constructor(servers: ComparedServer[]) {
    this.servers = servers.map(({ before, after, drift }) => new ServerUsage(before, after, drift));
    this.matchName = nameMatcher(
      servers.map(({ name, before, after }) => ({
        name,
        toolNames: [...before.tools, ...after.tools].map((tool) => tool.name),
      })),
    );
  }

  async read(file: string, chunks: AsyncIterable<string> | Iterable<string>): Promise<FileCounts> {
    const counts: FileCounts = { calls: 0, unreadable: 0, firstUnreadableLine: undefined };
    const scanner = findCalls(({ call, isDamaged, line, size }) => {
      if (call) this.add(call, { file, line, size });
      counts[isDamaged ? 'unreadable' : 'calls']++;
      if (isDamaged) counts.firstUnreadableLine ??= line;
    });
    for await (const chunk of chunks) scanner.write(chunk);
    scanner.end();
    return counts;
  }

  /** Each server's drift with its `usage`, in the order given. */
  drifts(): Drift[] {
    return this.servers.map((server) => server.result());
  }

  private add(call: RecordedCall, site: CallSite): void {
    if (call.name.length > MAX_NAME_LENGTH) return;
    if (this.matches.size > MAX_CACHED_NAMES) this.matches.clear();
    const { found, key } = getOrCreate(this.matches, call.name, () => {
      const found = this.matchName(call.name);
      return { found, key: JSON.stringify(found) };
    });
    if (found.length === 0) return;
    const earlier = this.repeats.note(call, key);
    for (const { server, tool } of found) {
      if (!earlier) this.servers[server]?.add(tool, call.arguments, site);
      else if (earlier === 'without arguments' && call.arguments)
        this.servers[server]?.addArguments(tool, call.arguments, site);
    }
  }
}
