import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { readText } from '../../hosts/node/files.ts';
import { parseEndpoint, parseHeaders } from '../../probe/endpoint.ts';
import { looksLikeToken } from '../../probe/redaction/redact.ts';
import { type RemoteEntry, type StdioEntry, withOptionalHeaders } from '../client-config/entry.ts';
import { workspaceOf } from '../client-config/locations.ts';
import { readClientConfig } from '../client-config/read.ts';
import { describeUnset, expand, fromHome, lookUp, type Reference, type Template } from '../client-config/template.ts';
import { EXIT } from '../exit-status.ts';
import { type Candidate, STDIO_NOT_ALLOWED, type Target, uncheckedFromError } from './target.ts';

type Connection = Omit<Target, 'name'>;

const referencesIn = (templates: Template[]): Reference[] =>
  templates.flat().filter((part) => typeof part !== 'string');

const referencedValues = (templates: Template[]): string[] =>
  referencesIn(templates).flatMap((reference) => lookUp({ ...reference, fallback: undefined }) ?? []);

const expandAll = (named: [string, Template][]): Record<string, string> =>
  Object.fromEntries(named.map(([name, template]) => [name, expand(template)]));

/**
 * A client asks its user for an input, so an unset one is not an error in the file. The server is checked without that
 * header, as it is without one that holds a placeholder.
 */
function unsetInput(template: Template): Reference | undefined {
  return referencesIn([template]).find(
    (reference) => (reference.kind === 'input' || reference.kind === 'placeholder') && lookUp(reference) === undefined,
  );
}

function remoteConnection(entry: RemoteEntry): Connection {
  const { url, hasHeadersHelper } = entry;
  const headers = withOptionalHeaders(entry, (name) => Boolean(lookUp({ kind: 'env', name })?.trim()));
  if (expand(url).trim() === '') throw new InputError('its url is empty once its variables are filled in');
  const known = Object.entries(headers).filter(([, template]) => !unsetInput(template));
  const input = unsetInput(Object.values(headers).flat());
  const helper = hasHeadersHelper ? 'its headersHelper is a command, which is never run' : undefined;
  return {
    server: parseEndpoint(expand(url)),
    options: { headers: parseHeaders(expandAll(known)) },
    secrets: referencedValues([url, ...Object.values(headers)]),
    missingHeaderReason: input ? describeUnset(input) : helper,
  };
}

async function stdioConnection(entry: StdioEntry, workspace: string): Promise<Connection> {
  const pathOf = (template: Template): string => resolve(workspace, fromHome(expand(template)));
  const fromFile = entry.envFile ? (parseEnv(await readText(pathOf(entry.envFile))) as Record<string, string>) : {};
  const env = { ...fromFile, ...expandAll(Object.entries(entry.env)) };
  const args = entry.args.map(expand);
  return {
    server: { command: fromHome(expand(entry.command)), args, env, cwd: pathOf(entry.cwd ?? []) },
    options: {},
    secrets: [...Object.values(env), ...referencedValues(entry.args), ...args.filter(looksLikeToken)],
  };
}

export async function clientCandidates(file: string, text: string, allowStdio: boolean): Promise<Candidate[]> {
  const entries = await readClientConfig(file, text);
  return Promise.all(
    entries.map(async (entry): Promise<Candidate> => {
      const { name } = entry;
      try {
        switch (entry.kind) {
          case 'remote':
            return { name, ...remoteConnection(entry) };
          case 'stdio':
            if (!allowStdio) return { name, reason: STDIO_NOT_ALLOWED, exit: EXIT.ok };
            return { name, ...(await stdioConnection(entry, workspaceOf(file))) };
          default:
            return { name, reason: entry.reason, exit: entry.kind === 'invalid' ? EXIT.badInput : EXIT.ok };
        }
      } catch (error) {
        return uncheckedFromError({ name }, error);
      }
    }),
  );
}
