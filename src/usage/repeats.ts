// One call can be recorded twice: by its client's span and its server's, or in a transcript and the one that resumes it.
import type { RecordedCall } from './formats.ts';

/** How many calls are remembered, at least. Repeats that lie further apart count twice, which changes no verdict. */
const REMEMBERED_CALLS = 50_000;

/** The two latest generations of a map, so that its size is bounded. */
class RecentMap<Value> {
  private recent = new Map<string, Value>();
  private older = new Map<string, Value>();

  get(key: string | undefined): Value | undefined {
    return key === undefined ? undefined : (this.recent.get(key) ?? this.older.get(key));
  }

  set(key: string | undefined, value: Value): void {
    if (this.recent.size >= REMEMBERED_CALLS) [this.older, this.recent] = [this.recent, new Map()];
    if (key !== undefined) this.recent.set(key, value);
  }
}

interface EarlierRecord {
  /** Stands for the tools that it counted for. */
  tools: string;
  hasArguments: boolean;
}

export class Repeats {
  private readonly byId = new RecentMap<EarlierRecord>();
  private readonly byParentId = new RecentMap<EarlierRecord>();

  /** Remembers a call. If it is a repeat, says whether it was recorded with its arguments before. */
  note(call: RecordedCall, tools: string): 'with arguments' | 'without arguments' | undefined {
    const { id, parentId } = call;
    const related = [this.byId.get(id), this.byId.get(parentId), this.byParentId.get(id)];
    const earlier = related.find((other) => other?.tools === tools);
    const record = earlier ?? { tools, hasArguments: false };
    const before = earlier && (earlier.hasArguments ? 'with arguments' : 'without arguments');
    record.hasArguments ||= call.arguments !== undefined;
    this.byId.set(id, record);
    this.byParentId.set(parentId, record);
    return before;
  }
}
