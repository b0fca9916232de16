import { parseInput } from '../../../service/errors.ts';
import { incidentQuerySchema, listTenantIncidents } from '../../../service/monitors/incidents.ts';
import { Card, Empty, type Html, Live, PageHeading } from '../../components/blocks.tsx';
import { Pager, useLinkWith } from '../../components/pager.tsx';
import { pageRoute } from '../../page-route.ts';
import { IncidentTable, KIND_NAMES } from './incident-table.tsx';
import { LabelFilter } from './labels.tsx';

const TABS = [
  [undefined, 'All', 'No incidents'],
  [true, 'Open', 'No open incidents'],
  [false, 'Ended', 'No incident has ended'],
] as const;

function OpenFilter({ current }: { current: boolean | undefined }): Html {
  const linkWith = useLinkWith();
  return (
    <nav class="tabs" aria-label="Filter by state">
      {TABS.map(([open, label]) => (
        <a
          href={linkWith({ open: open?.toString() ?? null, cursor: null })}
          aria-current={open === current ? 'true' : undefined}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}

export const incidentsPage = pageRoute({
  path: '/incidents',
  access: 'session',
  async handle({ service, tenant, query }) {
    const wanted = parseInput(incidentQuerySchema, query);
    const { items, nextCursor } = await listTenantIncidents(service, tenant, wanted);
    const body = (
      <>
        <PageHeading
          title="Incidents"
          lead={
            wanted.kind
              ? [`Of the kind ${KIND_NAMES[wanted.kind].toLowerCase()}. `, <a href="/incidents">Show all</a>]
              : 'Of all your monitors, newest first.'
          }
        />
        <div class="toolbar">
          <OpenFilter current={wanted.open} />
          <search>
            <form action="/incidents">
              {query.open && <input type="hidden" name="open" value={query.open} />}
              {wanted.kind && <input type="hidden" name="kind" value={wanted.kind} />}
              <input
                type="search"
                name="label"
                value={wanted.label}
                placeholder="A label, such as team:payments"
                aria-label="Filter by label"
              />
            </form>
          </search>
        </div>
        <LabelFilter label={wanted.label} />
        <Live id="incidents">
          <Card>
            {items.length > 0 ? (
              <IncidentTable incidents={items} />
            ) : (
              <Empty title={TABS.find(([open]) => open === wanted.open)?.[2] ?? ''}>
                <p>
                  A monitor that is paused or in maintenance opens none. <a href="/monitors">See your monitors</a>.
                </p>
              </Empty>
            )}
          </Card>
          <Pager nextCursor={nextCursor} />
        </Live>
      </>
    );
    return { title: 'Incidents', section: 'incidents', refreshSeconds: 5, body };
  },
});
