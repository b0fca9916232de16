import { InputError } from '../../base/errors.ts';
import { readText } from '../../hosts/node/files.ts';
import { isToml } from '../client-config/read.ts';
import { urlTarget } from './from-arguments.ts';
import { clientCandidates } from './from-client.ts';
import { type Candidate, type Target, withUniqueNames } from './target.ts';

function listedTarget(line: string, location: string): Target {
  try {
    // A heading, or a line of some other file, must not be looked up as a host name.
    if (/=/.test(line.split('/')[0] ?? '') && !line.includes('://')) throw new InputError('This is not a URL.');
    if (!/[.:]|^localhost\b/i.test(line)) throw new InputError('This is not a URL.');
    if (/^[^?]*[^=?][,;\s]\s*https?:\/\//i.test(line)) throw new InputError('Give one URL a line, or NAME=URL.');
    return urlTarget(line);
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${location}: ${error.message}`) : error;
  }
}

function listCandidates(file: string, text: string): Target[] {
  return text.split(/\r\n?|\n/).flatMap((written, index) => {
    const line = written
      .replace(/(^|\s)#.*/, '')
      .trim()
      .replace(/[,;]$/, '');
    return line ? [listedTarget(line.replace(/^(["'])(.*)\1$/, '$2'), `${file}:${index + 1}`)] : [];
  });
}

async function candidatesIn(file: string, text: string, allowStdio: boolean): Promise<Candidate[]> {
  if (/\.ya?ml$/i.test(file) || /^monitors:/m.test(text)) {
    return (await import('./from-monitors.ts')).monitorCandidates(file, text);
  }
  const isJson = /\.jsonc?$/i.test(file) || /^\s*(\{|\/[/*])/.test(text);
  return isJson || isToml(text, file) ? clientCandidates(file, text, allowStdio) : listCandidates(file, text);
}

/** The servers in a list of URLs, `mcp-lookout.yaml` or a client's config. */
export async function fileCandidates(file: string, allowStdio = false): Promise<Candidate[]> {
  const candidates = await candidatesIn(file, await readText(file), allowStdio);
  if (candidates.length === 0) {
    throw new InputError(
      `${file} lists no servers: expected a URL a line, or mcpServers, servers, mcp_servers or monitors.`,
    );
  }
  return withUniqueNames(candidates).map((candidate) => ({ ...candidate, listing: { file, name: candidate.name } }));
}
