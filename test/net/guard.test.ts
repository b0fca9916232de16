import net from 'node:net';
import { describe, expect, test } from 'vitest';
import { createNodeNetwork } from '../../src/hosts/node/network/network.ts';
import { sha256 } from '../../src/hosts/node/sha256.ts';
import { parseRanges } from '../../src/net/address.ts';
import { assertReachable, localGuard, serviceGuard } from '../../src/net/guard.ts';
import { probe } from '../../src/probe/probe.ts';

// Nothing here opens a connection: the guard is a pure function, and the dialer below only records.

const allows = (guard, url, address = undefined) => {
  try {
    assertReachable(guard, new URL(url), address);
    return true;
  } catch (error) {
    expect(error.code).toBe('blocked_target');
    return false;
  }
};

const PUBLIC = '93.184.216.34';

describe('the service guard', () => {
  test.each(
    `127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.169.254 224.0.0.1 240.0.0.1
    255.255.255.255 192.0.2.1 198.51.100.1 203.0.113.1 198.18.0.1 192.0.0.8 2130706433 0x7f.1 0177.0.0.1 127.1
    [::1] [::] [fe80::1] [fc00::1] [fec0::1] [ff02::1] [::ffff:8.8.8.8] [::a00:1] [64:ff9b::808:808] [64:ff9b:1::1]
    [2002:808:808::1] [2001::1] [2001:db8::1] [3fff::1] [100::1] [4000::1]
    localhost LOCALHOST. a.localhost intranet db.internal printer.local a.home.arpa api.default.svc
    example.com:22 example.com:25 example.com:5432 example.com:6379 user:secret@example.com`.split(/\s+/),
  )('refuses %s', (host) => expect(allows(serviceGuard(), `https://${host}/mcp`)).toBe(false));

  test.each(['example.com', 'example.com.', 'example.com:8443', PUBLIC, '172.32.0.1', '[2606:4700::1111]'])(
    'allows %s',
    (host) => expect(allows(serviceGuard(), `https://${host}/mcp`)).toBe(true),
  );

  test('refuses other schemes, and says how to open a range', () => {
    expect(allows(serviceGuard(), 'ftp://example.com/')).toBe(false);
    expect(serviceGuard()(new URL('http://a.example.com'), '10.0.0.1')).toMatch(/private.*--allow-private/);
  });

  test('inside an opened range any name and port is fine, and outside it nothing changes', () => {
    const guard = serviceGuard(parseRanges('10.1.0.0/16, ::1'));
    expect(allows(guard, 'http://db.internal:5432')).toBe(true);
    expect(allows(guard, 'http://db.internal:5432', '10.1.2.3')).toBe(true);
    expect(allows(guard, 'http://[::1]:22')).toBe(true);
    expect(allows(guard, 'http://db.internal', '10.2.0.1')).toBe(false);
    expect(allows(guard, 'http://db.internal', PUBLIC)).toBe(false);
    expect(allows(guard, 'http://example.com:25', PUBLIC)).toBe(false);
    expect(allows(guard, 'http://[::ffff:10.1.2.3]')).toBe(false);
  });

  test.each(['10/8', '10.0.0.0/33', 'lan', '010.0.0.0/8'])('%s is not a range', (text) => {
    expect(() => parseRanges(text)).toThrow(text);
  });
});

describe('the local guard', () => {
  test('reaches a typed private host and its neighbours', () => {
    const guard = localGuard(new URL('http://localhost:3000'));
    expect(allows(guard, 'http://localhost:3000', '127.0.0.1')).toBe(true);
    expect(allows(guard, 'http://idp.lan', '10.0.0.2')).toBe(true);
  });

  test('lets no public host lead to a private address, not even by a new answer for its own name', () => {
    const guard = localGuard(new URL('https://example.com'));
    expect(allows(guard, 'https://example.com', PUBLIC)).toBe(true);
    expect(allows(guard, 'https://127.0.0.1')).toBe(false);
    expect(allows(guard, 'https://example.com', '127.0.0.1')).toBe(false);
  });

  test('after a public hop, a private server stays in reach but its neighbours do not', () => {
    const guard = localGuard(new URL('http://localhost:3000'));
    expect(allows(guard, 'http://localhost:3000', '127.0.0.1')).toBe(true);
    expect(allows(guard, 'https://example.com', PUBLIC)).toBe(true);
    expect(allows(guard, 'http://localhost:3000', '127.0.0.1')).toBe(true);
    expect(allows(guard, 'http://localhost:9200', '127.0.0.1')).toBe(false);
  });
});

describe('dialling', () => {
  async function probeWith(answers) {
    const dialled = [];
    const network = createNodeNetwork({
      resolve: async () => answers.shift(),
      dial(addresses, port) {
        dialled.push([addresses, port]);
        return new net.Socket().destroy(Object.assign(new Error(), { code: 'ECONNREFUSED' }));
      },
    });
    const { result } = await probe(
      { url: 'mcp.example.com' },
      { network, guard: serviceGuard(), sha256, now: Date.now },
    );
    return { code: result.error.code, dialled };
  }

  test('dials the exact address that was allowed, whatever a second look-up would give', async () => {
    expect(await probeWith([[PUBLIC], ['127.0.0.1']])).toEqual({
      code: 'connection_error',
      dialled: [[[PUBLIC], 443]],
    });
  });

  test('dials nothing if any address of the name is private', async () => {
    expect(await probeWith([[PUBLIC, '10.0.0.1']])).toEqual({ code: 'blocked_target', dialled: [] });
  });
});
