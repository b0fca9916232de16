import { TRANSPORT_NAMES } from '../../../probe/vocabulary.ts';
import { readContact } from '../../../service/directory/crawler-identity.ts';
import { DIRECTORY_STATUSES, type DirectoryEntry } from '../../../service/directory/entries.ts';
import {
  type DirectoryTotals,
  directoryQuerySchema,
  directoryTotals,
  searchDirectory,
} from '../../../service/directory/search.ts';
import { parseInput } from '../../../service/errors.ts';
import { Card, CodeBlock, Empty, Figures, type Html, PageHeading, Table } from '../../components/blocks.tsx';
import { Pager } from '../../components/pager.tsx';
import { Time } from '../../components/time.tsx';
import { formatCount, formatNumber, NONE } from '../../format.ts';
import { pageRoute, type View } from '../../page-route.ts';
import { AUTH_LABELS, DIRECTORY_STATES, EntryBadge, EntryName } from './labels.tsx';

const STATUS_LABELS = Object.fromEntries(DIRECTORY_STATUSES.map((status) => [status, DIRECTORY_STATES[status].label]));

const { stdio: _, ...REMOTE_TRANSPORTS } = TRANSPORT_NAMES;

const FILTERS: [name: string, label: string, options: Record<string, string>][] = [
  ['status', 'status', STATUS_LABELS],
  ['auth', 'authorization', AUTH_LABELS],
  ['transport', 'transport', REMOTE_TRANSPORTS],
];

function Totals({ totals, query }: { totals: DirectoryTotals; query: Record<string, string> }): Html {
  const { cursor: _cursor, ...filter } = query;
  const { up, auth_required, degraded, down, inconclusive } = totals.byStatus;
  const visited = up + auth_required + degraded + down + inconclusive;
  const figure = (status: 'up' | 'auth_required' | 'down'): [string, Html, string] => [
    DIRECTORY_STATES[status].label,
    <a href={`/directory?${new URLSearchParams({ ...filter, status })}`}>{formatNumber(totals.byStatus[status])}</a>,
    visited ? `${Math.round((100 * totals.byStatus[status]) / visited)}% of those visited` : '',
  ];
  return (
    <Figures
      items={[
        ['Endpoints', formatNumber(totals.endpoints), `on ${formatCount(totals.hosts, 'host')}`],
        figure('up'),
        figure('auth_required'),
        figure('down'),
        ['Tools', formatNumber(totals.tools), `${formatCount(totals.changedThisWeek, 'list')} changed in 7 days`],
      ]}
    />
  );
}

function SearchForm({ query }: { query: Record<string, string> }): Html {
  return (
    <search>
      <form method="get" action="/directory" class="directory-search">
        <input
          type="search"
          name="q"
          value={query.q}
          aria-label="Search"
          placeholder="Name, description, URL or tool"
        />
        {FILTERS.map(([name, label, options]) => (
          <select name={name} aria-label={`Filter by ${label}`}>
            <option value="">Any {label}</option>
            {Object.entries(options).map(([value, text]) => (
              <option value={value} selected={query[name] === value}>
                {text}
              </option>
            ))}
          </select>
        ))}
        <button type="submit" class="button primary">
          Search
        </button>
      </form>
    </search>
  );
}

function Results({ items }: { items: DirectoryEntry[] }): Html {
  if (items.length === 0) {
    return (
      <Empty title="No endpoint matches">
        <p>
          Try fewer words, or <a href="/directory">see them all</a>.
        </p>
      </Empty>
    );
  }
  const rows = items.map((entry) => [
    <EntryName entry={entry} />,
    <EntryBadge entry={entry} />,
    entry.authMethod ? AUTH_LABELS[entry.authMethod] : NONE,
    formatNumber(entry.toolCount),
    entry.checkedAt ? <Time at={entry.checkedAt} as="ago" /> : NONE,
  ]);
  return <Table columns={['Server', 'Status', 'Authorization', 'Tools', 'Visited']} rows={rows} />;
}

function emptyDirectoryView(): View {
  const body = (
    <>
      <PageHeading title="Directory" />
      <Card>
        <Empty title="The directory is empty">
          <p>It lists the remote servers of the MCP Registry once whoever runs this service turns the crawler on:</p>
          <CodeBlock text="mcp-lookout serve --crawl --contact you@example.com" copy />
        </Empty>
      </Card>
    </>
  );
  return { title: 'Directory', section: 'directory', body };
}

export const directoryPages = [
  pageRoute({
    path: '/directory',
    access: 'public',
    async handle({ service, session, query }) {
      const search = parseInput(directoryQuerySchema, query);
      const [{ items, nextCursor }, totals] = await Promise.all([
        searchDirectory(service, search),
        directoryTotals(service, search),
      ]);
      if (items.length === 0 && (await readContact(service)) === null) return emptyDirectoryView();
      const lead = (
        <>
          The remote servers of the MCP Registry, as <a href="/bot">our crawler</a> finds them without credentials.
        </>
      );
      const body = (
        <div class="stack">
          <PageHeading title="Directory" lead={lead}>
            {session && (
              <a class="button" href="/watches">
                Your watches
              </a>
            )}
          </PageHeading>
          <SearchForm query={query} />
          {items.length > 0 && <Totals totals={totals} query={query} />}
          <Card>
            <Results items={items} />
          </Card>
          <Pager nextCursor={nextCursor} />
          {totals.syncedAt && (
            <p class="muted small">
              The registry was last read <Time at={totals.syncedAt} as="ago" />.
            </p>
          )}
        </div>
      );
      return { title: search.q ? `${search.q} · Directory` : 'Directory', section: 'directory', body };
    },
  }),
];
