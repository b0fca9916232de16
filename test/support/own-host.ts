import { once } from 'node:events';
import { createServer } from 'node:net';

const { pid } = process;
const address = `127.${64 + (pid >> 16)}.${(pid >> 8) & 255}.${pid & 255}`;

async function canListenOn(host) {
  const server = createServer().listen(0, host);
  try {
    await once(server, 'listening');
  } catch (error) {
    if (error.code === 'EADDRNOTAVAIL') return false;
    throw error;
  }
  await once(server.close(), 'close');
  return true;
}

/** Linux treats all of 127.0.0.0/8 as loopback. macOS has only 127.0.0.1. */
export const hasLoopbackRange = await canListenOn(address);

/**
 * A loopback address that only this process uses, for a server whose port is still tried after it has stopped. On
 * 127.0.0.1, another test's server could be given that port in the meantime. That is rare, so a machine with no other
 * address takes the risk and runs the tests.
 */
export const OWN_HOST = hasLoopbackRange ? address : '127.0.0.1';
