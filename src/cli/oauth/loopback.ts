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
  answer(status: number, text: string): Promise<void>;
}

export interface Loopback {
  redirectUri: string;
  /** The first callback that carries the state. */
  callback: Promise<Callback>;
  close(): void;
}

/** Waits for the browser on this machine's own address (RFC 8252). Any other request is refused, and changes nothing. */
export async function listenForCallback(port: number, state: string): Promise<Loopback> {
  const server = createServer();
  const callback = new Promise<Callback>((resolve) => {
    server.on('request', (request, response) => {
      const answer = (status: number, text: string): Promise<void> => {
        const headers = { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff' };
        response.writeHead(status, headers).end(`${text}\n`);
        return finished(response).catch(() => {});
      };
      const url = URL.parse(request.url ?? '', 'http://127.0.0.1');
      if (url?.pathname !== CALLBACK_PATH) answer(404, 'Not found.');
      else if (url.searchParams.get('state') !== state) answer(400, 'This callback has a wrong state.');
      else resolve({ query: url.searchParams, answer });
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

/** No shell sees the URL. It has been printed, so a browser that does not start is no failure. */
export function openBrowser(url: string): void {
  const { BROWSER } = process.env;
  const [command = 'xdg-open', ...args] = BROWSER ? [BROWSER] : (OPENERS[process.platform] ?? []);
  spawn(command, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
