import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../../base/errors.ts';
import { plural } from '../../base/text.ts';
import type { MonitorInput } from '../../health/monitor-settings.ts';
import { escapeReferences } from '../../hosts/node/config/variables.ts';
import { replaceFile } from '../../hosts/node/files.ts';
import { literalAddress } from '../../net/address.ts';
import { serviceGuard } from '../../net/guard.ts';
import { type RemoteEntry, withOptionalHeaders } from '../client-config/entry.ts';
import { findClientConfigs } from '../client-config/locations.ts';
import { readClientConfig, UnknownLayoutError } from '../client-config/read.ts';
import { variableFor } from '../client-config/template.ts';
import { indent, table } from '../layout.ts';
import { commandLine, shellOption } from '../shell.ts';
import { note, notice, print, safe } from '../terminal.ts';
import { References } from './references.ts';
import { suggestedSettings } from './suggest.ts';

export interface InitFlags {
  from?: string[];
  output: string;
  force?: boolean;
  check: boolean;
}

type Server = RemoteEntry & { name: string; source: string };

const FILE_HEADER = `# What mcp-lookout watches. A running service picks up changes to this file.
defaults:
  interval: 1m

`;

const NO_MONITORS = `monitors:
#  - name: docs
#    url: https://mcp.example.com/mcp
#    headers:
#      Authorization: Bearer \${DOCS_TOKEN}
`;

const FILE_FOOTER = `
# Where alerts go: webhook, slack, discord, teams, telegram, ntfy, pagerduty or email.
channels:
#  - name: ops
#    type: slack
#    url: \${SLACK_WEBHOOK_URL}
`;

async function readServers(named: string[] | undefined): Promise<Server[]> {
  const servers = new Map<string, Server>();
  const names = new Set<string>();
  for (const source of named ?? findClientConfigs()) {
    const entries = await readClientConfig(source).catch((error) => {
      // A broken file that was found by searching, not named by the user, should not hide the others.
      if (named || !(error instanceof InputError)) throw error;
      // A client's general settings often have no servers, but a file that is named for them should.
      if (!(error instanceof UnknownLayoutError) || /mcp/i.test(basename(source))) note(`skipped ${error.message}`);
      return [];
    });
    for (const entry of entries) {
      if (entry.kind !== 'remote') {
        note(`skipped ${entry.name} in ${source}: ${entry.kind === 'stdio' ? 'it is a local command' : entry.reason}`);
        continue;
      }
      const headers = withOptionalHeaders(entry, () => true);
      const identity = JSON.stringify([entry.url, headers]);
      if (servers.has(identity)) continue;
      let { name } = entry;
      for (let count = 2; names.has(name); count++) name = `${entry.name}-${count}`;
      names.add(name);
      servers.set(identity, { ...entry, headers, name, source });
      if (entry.hasHeadersHelper) note(`${name} gets headers from a command; add them under its headers`);
    }
  }
  return [...servers.values()];
}

function monitorOf({ name, source, url, headers }: Server, references: References): MonitorInput {
  const monitor = { name: escapeReferences(name), url: references.url(name, source, url) };
  const safeHeaders = Object.entries(headers).map(([key, value]) => [key, references.header(name, source, key, value)]);
  return safeHeaders.length > 0 ? { ...monitor, headers: Object.fromEntries(safeHeaders) } : monitor;
}

/** What `--allow-private` must allow for this monitor. Host names are not resolved here, so theirs is `RANGE`. */
function privateRangesOf({ url }: MonitorInput): string[] {
  const parsed = URL.parse(url);
  if (!parsed) return [];
  const address = literalAddress(parsed);
  if (parsed.protocol !== 'http:' && serviceGuard()(parsed, address) === null) return [];
  if (address) return [address];
  return /(^|\.)localhost$/.test(parsed.hostname) ? ['127.0.0.1', '::1'] : ['RANGE'];
}

function printNextSteps(output: string, monitors: MonitorInput[], { needed }: References): void {
  const found = monitors.length > 0 ? plural(monitors.length, 'monitor') : 'no monitors: no remote server was found';
  notice(`${output === '-' ? 'Printed a config' : `Wrote ${safe(output)}`} with ${found}.`);
  if (needed.size > 0) {
    notice('\nIt holds no secrets. Set these variables:');
    for (const line of indent(table([...needed].map((row) => row.map(safe))))) notice(line);
  }
  const local = monitors.filter((monitor) => privateRangesOf(monitor).length > 0);
  const ranges = [...new Set(local.flatMap(privateRangesOf))];
  const allowPrivate = ranges.length > 0 ? [`--allow-private ${ranges.join(',')}`] : [];
  if (ranges.length > 0)
    notice(`\nTo reach ${safe(local.map(({ name }) => name).join(', '))}, serve needs ${allowPrivate}.`);
  if (ranges.includes('RANGE')) notice('In place of RANGE, give the addresses of those hosts, such as 10.0.0.0/8.');
  if (output !== '-')
    notice(
      `\nAdd a channel to the file, then run: ${commandLine('serve', shellOption('--config', output), ...allowPrivate)}`,
    );
}

export async function runInit({ from, output, force, check }: InitFlags): Promise<void> {
  if (output !== '-' && !force && existsSync(output)) {
    throw new InputError(`${output} exists already. Replace it with --force, or choose another file with --output.`);
  }
  const servers = await readServers(from);
  const parts = servers.flatMap(({ url, headers }) => [url, ...Object.values(headers)]).flat();
  const references = new References(
    new Set(parts.flatMap((part) => (typeof part === 'string' ? [] : variableFor(part)))),
  );
  const plain = servers.map((server) => monitorOf(server, references));
  const monitors = check ? await suggestedSettings(plain) : plain;
  const text =
    FILE_HEADER + (monitors.length > 0 ? stringify({ monitors }, { lineWidth: 0 }) : NO_MONITORS) + FILE_FOOTER;
  if (output === '-') print(text.trimEnd());
  else await replaceFile(output, text);
  printNextSteps(output, monitors, references);
}
