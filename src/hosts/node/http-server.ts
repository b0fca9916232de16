import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { InputError } from '../../base/errors.ts';

/** Long enough for a check to time out and close its session. */
const DRAIN_MS = 20_000;

/** An HTTP server that can stop without cutting a check short. */
export class HttpServer {
  private readonly server = createServer({ requestTimeout: 30_000, headersTimeout: 15_000, keepAliveTimeout: 75_000 });
  private readonly handlers = new Set<Promise<void>>();

  constructor(handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>) {
    this.server.on('request', (request, response) => {
      const handler = handle(request, response).finally(() => this.handlers.delete(handler));
      this.handlers.add(handler);
    });
  }

  /** Returns the URL that it listens at. */
  async listen({ host, port }: { host: string; port: number }): Promise<string> {
    try {
      await once(this.server.listen(port, host), 'listening');
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      const cause = code === 'EADDRINUSE' ? 'the port is in use. Choose another with --port.' : message;
      throw new InputError(`Cannot listen on ${host}:${port}: ${cause}`);
    }
    const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : isIPv6(host) ? `[${host}]` : host;
    return `http://${name}:${(this.server.address() as AddressInfo).port}`;
  }

  /** Drops the requests in flight, so that `drain` does not wait for them. */
  abandon(): void {
    this.server.closeAllConnections();
    this.handlers.clear();
  }

  async drain(): Promise<void> {
    const { server } = this;
    const closeIdle = setInterval(() => server.closeIdleConnections(), 50);
    const closeAll = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
    await new Promise((resolve) => server.close(resolve));
    clearInterval(closeIdle);
    clearTimeout(closeAll);
    // A check goes on after its caller hangs up.
    await Promise.allSettled(this.handlers);
  }
}
