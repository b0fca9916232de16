import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { finished } from 'node:stream/promises';
import { InputError } from '../../base/errors.ts';

const CALLBACK_PATH = '/callback';

interface Callback {
  query: URLSearchParams;
  /** Shows a sentence in the browser. */
  respond(status: number, text: string): Promise<void>;
}

export interface CallbackServer {
  redirectUri: string;
  /** The first callback that carries the state. */
  callback: Promise<Callback>;
  close(): void;
}

/** Listens on loopback for the OAuth callback (RFC 8252). Any other request is refused and changes nothing. */
export async function listenForCallback(port: number, state: string): Promise<CallbackServer> {
  const server = createServer();
  const callback = new Promise<Callback>((resolve) => {
    server.on('request', (request, response) => {
      const respond = (status: number, text: string): Promise<void> => {
        const headers = { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff' };
        response.writeHead(status, headers).end(`${text}\n`);
        return finished(response).catch(() => {});
      };
      const url = URL.parse(request.url ?? '', 'http://127.0.0.1');
      if (url?.pathname !== CALLBACK_PATH) respond(404, 'Not found.');
      else if (url.searchParams.get('state') !== state) respond(400, 'This callback has a wrong state.');
      else resolve({ query: url.searchParams, respond });
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch(({ code }) => {
    throw new InputError(`Cannot listen on port ${port} (${code}). Choose another with --port.`);
  });
  return {
    redirectUri: `http://127.0.0.1:${(server.address() as AddressInfo).port}${CALLBACK_PATH}`,
    callback,
    close: () => server.close().closeAllConnections(),
  };
}

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** The URL never passes through a shell. It has already been printed, so a failure to open it is ignored. */
export function openBrowser(url: string): void {
  const { BROWSER } = process.env;
  const [command = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
