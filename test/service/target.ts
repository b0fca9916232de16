import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { startMcpServer, tool } from '../support/mcp-server.ts';

export { tool };

export const PUBLIC_ADDRESS = '93.184.215.14';

/** Every name looks public to the guard, and every connection goes to loopback. */
export function publicNetwork() {
  return createNodeNetwork({ resolve: async () => [PUBLIC_ADDRESS], dial: (_, port) => connect(port, '127.0.0.1') });
}

/**
 * An MCP server whose fields a test changes as it goes: a `status` other than 200 is sent with `headers`, and replies
 * wait for `hold`. `publicUrl` reaches it through `publicNetwork`.
 */
export async function startTarget() {
  const { settings: target, requests, url, port, close } = await startMcpServer({ tools: [tool('search')] });
  onTestFinished(close);
  let inFlight = 0;
  async function intercept(call) {
    if (call.rpc?.method === 'server/discover' && target.status === 200) return undefined;
    const { tools, status, headers, hold } = target;
    target.peakInFlight = Math.max(target.peakInFlight, ++inFlight);
    await hold;
    inFlight--;
    if (status !== 200) return call.send(status, '', headers);
    return hold && call.result({ resultType: 'complete', ttlMs: 0, cacheScope: 'public', tools });
  }
  const publicUrl = `http://mcp.example.com:${port}/mcp`;
  return Object.assign(target, { intercept, status: 200, peakInFlight: 0, requests, port, url, publicUrl });
}
