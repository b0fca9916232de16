import * as z from 'zod';
import { assertHealthy } from '../../service/self-check.ts';
import { route } from '../route.ts';

export const systemRoutes = [
  route({
    method: 'get',
    path: '/health',
    auth: 'none',
    id: 'getHealth',
    summary: 'Whether the service answers and can write to its database',
    response: z.object({ status: z.literal('ok') }),
    async handle({ service }) {
      await assertHealthy(service);
      return { status: 'ok' as const };
    },
  }),
];
