// Matches a recorded tool name to servers. Clients put the server's name in front, each in a way of its own.

export interface NamedServer {
  /** Its name in the client's config. Without one, it answers to any prefix that no other server has. */
  name?: string | undefined;
  toolNames: string[];
}

export interface NameMatch {
  /** The index of the server. */
  server: number;
  tool: string;
}

/** Clients replace the characters that model APIs refuse with underscores, and some replace hyphens too. */
const normalize = (name: string): string => name.replace(/[^A-Za-z0-9]/g, '_');

/** Claude Code puts a plugin's name, or `claude_ai` for a connector, before the server's. */
const CLAUDE_SCOPE = /^(?:plugin_.+|claude_ai)_$/;

/**
 * What follows the server's prefix: `mcp__docs__` (Claude Code, Codex), `mcp_docs_` (Gemini CLI, VS Code), `docs_`
 * (opencode), `docs__`, `docs.` or `docs/`.
 */
function afterPrefix(recorded: string, server: string): string | undefined {
  const lower = recorded.toLowerCase();
  if (!lower.startsWith('mcp__')) {
    const prefix = [`mcp_${server}_`, `${server}__`, `${server}_`].find((start) => lower.startsWith(start));
    return prefix && recorded.slice(prefix.length);
  }
  for (let at = lower.indexOf(`${server}__`, 5); at >= 0; at = lower.indexOf(`${server}__`, at + 1)) {
    if (at === 5 || CLAUDE_SCOPE.test(lower.slice(5, at))) return recorded.slice(at + server.length + 2);
  }
  return undefined;
}

/** Returns a function that gives the servers that a name may belong to. A bare name belongs to each that has the tool. */
export function nameMatcher(servers: NamedServer[]): (recorded: string) => NameMatch[] {
  const indexes = servers.map(({ name, toolNames }) => ({
    prefix: name === undefined ? undefined : normalize(name).toLowerCase(),
    exact: new Set(toolNames),
    normalized: new Map(toolNames.map((tool) => [normalize(tool), tool])),
  }));
  type Index = (typeof indexes)[number];
  const matching = (toolOf: (index: Index) => string | undefined): NameMatch[] =>
    indexes.flatMap((index, server) => {
      const tool = toolOf(index);
      return tool === undefined ? [] : [{ server, tool }];
    });

  return (recorded) => {
    const plain = normalize(recorded);
    const toolFor = ({ exact, normalized }: Index, rest: string | undefined): string | undefined => {
      if (!rest) return undefined;
      const written = recorded.slice(-rest.length);
      return exact.has(written) ? written : normalized.get(rest);
    };
    const restFor = ({ prefix }: Index): string | undefined => prefix && afterPrefix(plain, prefix);
    const attempts: ((index: Index) => string | undefined)[] = [
      ({ exact }) => (exact.has(recorded) ? recorded : undefined),
      (index) => toolFor(index, restFor(index)),
      // This form names its server beyond doubt, so the call is that server's even if the tool is not in the lock.
      (index) => (recorded.startsWith('mcp__') && restFor(index)) || undefined,
      (index) => (index.prefix === undefined ? toolFor(index, /^mcp__.+?__(.+)/.exec(plain)?.[1]) : undefined),
    ];
    return attempts.map(matching).find((matches) => matches.length > 0) ?? [];
  };
}
