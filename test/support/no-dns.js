// Preloaded into a spawned CLI, so that it can reach only the addresses that a test spells out.
import dns from 'node:dns/promises';
import { syncBuiltinESMExports } from 'node:module';

dns.lookup = () => Promise.reject(Object.assign(new Error('no such name'), { code: 'ENOTFOUND' }));
syncBuiltinESMExports();
