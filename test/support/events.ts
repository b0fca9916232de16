import { noDrift } from '../../src/drift/snapshot.ts';

export const NO_DRIFT = { ...noDrift(), changed: true, severity: 'breaking' };

export function narrowedEnum(name = 'search', change = {}) {
  const changes = [
    {
      rule: 'input-enum-narrowed',
      severity: 'breaking',
      path: '/inputSchema/properties/mode',
      message: 'mode no longer accepts "deep"',
      witness: { query: 'a', mode: 'deep' },
      ...change,
    },
  ];
  return { name, fields: ['inputSchema'], severity: 'breaking', changes };
}

/** An event of the monitor `name`: an outage, or with `drift` a drift. */
export function incidentEvent(name, stage = 'opened', { drift = null, ...incident } = {}) {
  const resolved = stage === 'resolved';
  const cause = drift
    ? { kind: 'drift', status: 'degraded', code: 'mcp_tools_changed', message: 'The tools differ from the baseline.' }
    : { kind: 'outage', status: 'down', code: 'timeout', message: 'No answer within 15 s.' };
  return {
    type: `incident.${stage}`,
    timestamp: '2027-01-04T09:00:30.000Z',
    data: {
      monitor: { id: `mon_${name.replace(/\W/g, '')}`, name, host: 'mcp.example.com' },
      incident: {
        id: `inc_${name.replace(/\W/g, '')}_${cause.kind}`,
        ...cause,
        startedAt: '2027-01-04T09:00:00.000Z',
        confirmedAt: '2027-01-04T09:00:30.000Z',
        endedAt: resolved ? '2027-01-04T09:12:00.000Z' : null,
        resolution: resolved ? 'recovered' : null,
        ...incident,
      },
      drift: drift && { ...NO_DRIFT, ...drift },
      toolsHash: drift && 'f'.repeat(64),
    },
  };
}
