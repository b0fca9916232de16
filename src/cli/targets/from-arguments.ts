import { basename } from 'node:path';
import { parseEndpoint } from '../../probe/endpoint.ts';
import { looksLikeToken, redactedUrl } from '../../probe/redaction/redact.ts';
import type { Target } from './target.ts';

/** The host, plus the path unless that is `/` or `/mcp`. It depends only on the URL, since it is the lock's key. */
function nameOf(url: URL): string {
  const path = redactedUrl(url).slice(url.origin.length);
  return url.host + (/^\/(mcp\/?)?$/.test(path) ? '' : path);
}

/** Parses `URL` or `NAME=URL`. In the second form the URL needs a scheme. */
export function urlTarget(text: string): Target {
  const [, name, address = text] = /^([\w.@-]+)\s*=\s*(https?:\/\/.*)$/is.exec(text) ?? [];
  const url = parseEndpoint(address);
  return { name: name ?? nameOf(url), server: url, options: {} };
}

/** Named after the script or package that a launcher such as `node` or `npx` is given, or else the program. */
export function commandTarget([command = '', ...args]: string[]): Target {
  const launches = /^(node|npx|tsx|bunx?|python[\d.]*|uvx|pipx)(\.\w+)?$/.test(basename(command));
  const script = launches ? args.find((arg) => !arg.startsWith('-')) : undefined;
  const name = basename(script ?? '').replace(/(?<=.)@.*/, '');
  return {
    name: /^[\w.-]+$/.test(name) && !looksLikeToken(name) ? name : basename(command),
    server: { command, args },
    options: {},
  };
}
