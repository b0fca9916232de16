import type { Client, Rule } from '../../src/compat/client.ts';
import { CLIENTS } from '../../src/compat/clients/all.ts';
import { COMMON_RULES, unknownRulesFor } from '../../src/compat/common-rules.ts';
import { GAP_PREFIX } from '../../src/compat/vocabulary.ts';

const INTRODUCTION = `# Will it work in my client?

<!-- Written by \`npm run generate\` from src/compat/. -->

\`connect\` makes a thorough check, sends the server what each client sends when it connects, and judges what it saw
by the rules on this page.

\`\`\`sh
mcp-lookout connect mcp.example.com/mcp                        # every client
mcp-lookout connect mcp.example.com/mcp --client claude-code   # one, with the command that adds the server
mcp-lookout connect mcp.example.com/mcp -H "Authorization: Bearer $TOKEN"
mcp-lookout connect -- node server.js                          # a stdio server
curl -s localhost:8787/v1/connect -d '{"url": "https://mcp.example.com/mcp", "client": "codex"}'
\`\`\`

\`\`\`js
import { connect } from 'mcp-lookout';
const { clients } = await connect('https://mcp.example.com/mcp', { clients: ['cursor'] });
\`\`\`

The MCP tool is \`connect_check\`. The service counts the check against the quota and stores nothing of it. The command
exits with 1 when a client \`fails\`, unless the server is down; otherwise its status is that of [\`check\`](cli.md).

A server that wants credentials shows nothing of its session or its tools without them, so no client gets \`works\`.
Pass a token with \`-H\`, or run \`mcp-lookout login\` first. \`connect\` then judges the tools with your credentials, and
the way to authorize without them. It does not register a client: it reads what the authorization server advertises.

## What is sent

A client's **opening** is what it sends up to its first \`tools/list\`: the revision and capabilities that it offers, its
request ids, parameters and headers, and the GET for the event stream. Each client's section below gives its opening and
where that comes from. Each distinct opening is sent in a session of its own, three at a time, and on stdio to a process
of its own. \`User-Agent\` and \`clientInfo\` keep our own name, so a server that goes by the client's name is not found out.

An opening that fails is sent once more, alone. The failure counts only if it happens again while our own minimal
opening still works. If the server throttles the check or takes no further session, or the time runs out, the opening
counts as not tried and the verdict is \`unknown\`. All openings together get one more timeout. We do not ask for zstd,
which we cannot decode.

A server that does not accept the \`DELETE\` of a session gets only three openings in the handshake era, so that we do not
use up its sessions. The other clients are then \`unknown\`: name up to three with \`--client\` to have them judged.

## The result

It is a check's result with \`clients\`, one entry for each:

| Field | Meaning |
|---|---|
| \`id\`, \`name\`, \`version\` | The client, and the version that its rules describe |
| \`verdict\` | See below |
| \`reasons\` | The most severe first: \`rule\`, \`effect\`, \`message\` (also in two parts, as \`problem\` and \`consequence\`), \`fix\`, the \`tools\` (up to 20) or \`document\` at fault, \`source\`, \`date\`, \`strength\` |
| \`signIn\` | \`none\`, \`token\`, \`cimd\` (client ID metadata document), \`dcr\` (dynamic registration), \`client_id\` (bring your own), or null |
| \`setup\`, \`setupFormat\`, \`setupHint\` | The command or snippet; \`shell\`, \`json\`, \`toml\`, \`typescript\`, \`python\` or \`text\`; where it goes |

| Verdict | When |
|---|---|
| \`works\` | The server took the client's opening, and no rule stands in the way |
| \`needs_setup\` | You must bring a token or a client id, switch on an option, or give a hosted client a public URL in place of a local one |
| \`partial\` | Tools are lost (\`tool\`) or cut (\`cut\`) |
| \`fails\` | No tools load (\`server\`), the model request fails (\`request\`), or authorization cannot finish (\`sign-in\`) |
| \`unknown\` | Such a failure is only reported; or the server does something that stops another client, and nothing is known for this one; or the opening could not be tried |

Only a rule of strength \`code\` (the client's source, or a run of it) or \`doc\` (its vendor's word) says \`fails\`, or
counts as [drift](drift.md). One of strength \`report\` (an issue) or \`2nd\` (a third party's quotation) says "it is
reported", and one of strength \`inference\` is our own. A limit that was \`lifted\` never fires.

| Client | Its verdicts are tested against the real client |
|---|---|
| TypeScript SDK 1 and 2 | On every test server, through authorization, listing and a call |
| Claude Code, Codex CLI, opencode | For connecting and listing, on servers that are picky about what a client sends, and for which malformed tools Claude Code keeps. What they do with a tool in a model request is not tested |
| Gemini CLI | For connecting only, since it lists tools only with an account |
| The others | No |

The setup names the server after its own name, cut to 20 letters, digits and hyphens; limits on tool names count that
name. It shows \`?YOUR_QUERY\` in place of a query string. Commands are quoted for a POSIX shell.

## In a monitor

\`\`\`yaml
monitors:
  - { name: docs, url: "https://mcp.example.com/mcp", clients: [claude-code, codex] }
\`\`\`

A \`drift\` incident opens when a listed client meets a rule that it did not meet before, and that keeps it from the server
or from some tools: "This change stops it working in Codex CLI." \`drift_scope\` and \`drift_tools\` do not narrow this, and
\`drift_mode: off\` turns it off. The incident closes when the server is fixed, or when you accept all changes.

An unchanged check costs no further request. When a check shows something new the next one is thorough, and so is each
check while a client is affected. What only a thorough check can see is found within a day.
`;

const cell = (text: string): string => text.replace(/[|_$<>]/g, '\\$&');

function ruleTable(rules: readonly Rule[]): string {
  const rows = rules.map(({ id, when, effect, consequence, strength, source, date }) => {
    const problems = [...new Set(when.map(({ problem }) => cell(problem)))].join('<br>');
    return `| \`${id}\` | ${problems} | ${effect === 'fine' ? 'none' : effect} | ${cell(consequence)} | \`${strength}\` ${cell(source)} (${date}) |`;
  });
  return ['| Rule | When | Effect | The client… | Source |', '|---|---|---|---|---|', ...rows].join('\n');
}

const STATELESS_WORDS: Record<Client['stateless'], string> = {
  preferred: 'It uses 2026-07-28 where that is offered.',
  'opt-in': 'It uses 2026-07-28 only when told to; what would then go wrong is given as a note.',
  no: 'It is judged by the `initialize` handshake.',
  unknown: 'Whether it speaks 2026-07-28 is not known.',
};

function openingTable({ openings: { source, handshake, stateless } }: Client): string {
  const json = (value: unknown): string => (value === undefined ? 'none' : `\`${JSON.stringify(value)}\``);
  const rows = [
    ['Offers', [stateless?.revision, handshake.revision].filter(Boolean).join(', then ')],
    ['Capabilities', json(handshake.capabilities)],
    [
      'First request id',
      [stateless, handshake].flatMap((opening) => (opening ? json(opening.ids[0]) : [])).join(', then '),
    ],
    ['Parameters of `tools/list`', json(handshake.listParams)],
    ['Sends `MCP-Protocol-Version`', handshake.omitsVersionHeader ? 'no' : 'yes'],
    ['Decodes', handshake.decodes.join(', ')],
    ['Opens the GET stream', handshake.getStream.replace('with-session', 'if it has a session id')],
    ['Source', `\`${source.strength}\` ${cell(source.source)} (${source.date})`],
  ];
  return ['| Opening | |', '|---|---|', ...rows.map((row) => `| ${row.join(' | ')} |`)].join('\n');
}

function section(client: Client): string {
  const gaps = unknownRulesFor(client).map(({ id }) => id.slice(GAP_PREFIX.length));
  return `## ${client.name}

\`${client.id}\`: ${client.version}. ${STATELESS_WORDS[client.stateless]}
${client.dialects ?? 'Which JSON Schema dialect it validates with is not known.'}

${openingTable(client)}

${ruleTable(client.rules)}

No rule, so \`unknown\` where it comes up: ${gaps.join(', ')}.
`;
}

export function clientsPage(): string {
  return [INTRODUCTION, `## Every client\n\n${ruleTable(COMMON_RULES)}\n`, ...Object.values(CLIENTS).map(section)].join(
    '\n',
  );
}
