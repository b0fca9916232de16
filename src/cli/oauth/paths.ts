import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../../hosts/node/sha256.ts';
import { displayUrl } from '../../probe/endpoint.ts';
import type { Target } from '../targets/target.ts';

// Every check asks whether this file exists, so nothing else of OAuth is imported here.

/** The grant file of a `login` to this server or, given a client id, of that client's client-credentials tokens. */
export function grantPath(server: URL, clientId = ''): string {
  const { XDG_CONFIG_HOME, APPDATA } = process.env;
  const home = XDG_CONFIG_HOME || APPDATA || join(homedir(), '.config');
  const host = server.hostname.replace(/[^\w.-]/g, '_').slice(0, 100);
  const hash = sha256(`${displayUrl(server).replace(/\/$/, '')} ${clientId}`).slice(0, 32);
  return join(home, 'mcp-lookout', 'grants', `${host}-${hash}.json`);
}

/** An `Authorization` header takes precedence over a grant, unless the target has `oauth` settings, as in a monitor. */
export function usesGrant(target: Target): target is Target & { server: URL } {
  const { server, options, oauth } = target;
  if (!(server instanceof URL) || (options.headers?.authorization && !oauth)) return false;
  return Boolean(oauth?.client_secret) || existsSync(grantPath(server));
}
