// A process of its own, so that making its huge replies delays neither the fleet nor the timing of the API.
import { HOSTILE, startHostile } from '../../test/support/hostile.ts';

const servers = await Promise.all(
  Object.values(HOSTILE).map(([answer], n) => startHostile(answer, `127.2.0.${n + 1}`)),
);
process.send(servers.map(({ url }) => url));
process.on('disconnect', () => process.exit());
