import { generate } from 'selfsigned';

const DAY = 86_400_000;
const keyOptions = { keyType: 'ec', algorithm: 'sha256' };

/** A throwaway certificate authority. Trust `cert` through `createNodeNetwork({ ca })` or NODE_EXTRA_CA_CERTS. */
export async function createAuthority(name = 'Lookout Test CA', { signedBy = undefined, days = 3650 } = {}) {
  const root = await generate([{ name: 'commonName', value: name }], {
    ...keyOptions,
    notAfterDate: new Date(Date.now() + days * DAY),
    ca: signedBy,
    extensions: [
      { name: 'basicConstraints', cA: true, critical: true },
      { name: 'keyUsage', keyCertSign: true, critical: true },
    ],
  });
  return {
    cert: root.cert,
    key: root.private,
    /** `{ key, cert }` for a server with these names or addresses. A negative `days` gives an expired one. */
    async issue({ hosts = ['localhost', '127.0.0.1'], days = 90 } = {}) {
      const altNames = hosts.map((host) => (/^[\d.]+$/.test(host) ? { type: 7, ip: host } : { type: 2, value: host }));
      const leaf = await generate([{ name: 'commonName', value: hosts[0] }], {
        ...keyOptions,
        notBeforeDate: new Date(Date.now() - 400 * DAY),
        notAfterDate: new Date(Date.now() + days * DAY),
        ca: { key: root.private, cert: root.cert },
        extensions: [
          { name: 'basicConstraints', cA: false },
          { name: 'subjectAltName', altNames },
        ],
      });
      return { key: leaf.private, cert: leaf.cert };
    },
  };
}
