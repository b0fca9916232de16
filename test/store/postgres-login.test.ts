import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { openService } from '../../src/hosts/node/open-service.ts';

/** PostgreSQL's `Authentication` message. */
function authentication(kind, text) {
  const message = Buffer.from(`R${'\0'.repeat(8)}${text}`);
  message.writeInt32BE(message.length - 1, 1);
  message.writeInt32BE(kind, 5);
  return message;
}

test('a server that wants a password and is given none is hung up on, and the error says where to put one', async () => {
  const replies = [authentication(10, 'SCRAM-SHA-256\0\0'), authentication(11, 'r=nonce,s=c2FsdA==,i=4096')];
  const server = createServer((socket) => socket.on('data', () => socket.write(replies.shift() ?? '')));
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const hungUp = once(server, 'connection').then(([socket]) => once(socket, 'close'));
  await expect(openService(`postgres://lookout@127.0.0.1:${server.address().port}/lookout`)).rejects.toThrow(
    'it wants a password. Put that in the URL or in PGPASSWORD.',
  );
  await hungUp;
});
