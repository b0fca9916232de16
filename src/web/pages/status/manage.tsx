import type { Service, Tenant } from '../../../service/context.ts';
import type { Page } from '../../../service/paging.ts';
import * as pages from '../../../service/status-pages/manage.ts';
import type { StatusPage } from '../../../service/status-pages/schemas.ts';
import { Card, CodeBlock, Empty, type Html, Notice, PageHeading, Table } from '../../components/blocks.tsx';
import { Pager } from '../../components/pager.tsx';
import { confirmationRoutes } from '../../confirmation.tsx';
import { displayText, formatCount } from '../../format.ts';
import { pageRoute, type View } from '../../page-route.ts';
import { attempt, redirect } from '../../respond.ts';
import { editor, editsOf, readStatusPage, type StatusPageDraft } from './editor.tsx';

const section = 'status-pages';
const back = { href: '/status-pages', label: 'Status pages' };
const LIST_LIMIT = 50;
const MAX_BADGES = 10;

function listView({ items, nextCursor }: Page<StatusPage>): View {
  const add = (
    <a class="button primary" href="/status-pages/new">
      New status page
    </a>
  );
  const rows = items.map(({ id, slug, title, monitors, managed }) => [
    <>
      <a href={`/status-pages/${id}`}>{displayText(title)}</a> {managed && <span class="tag">config file</span>}
    </>,
    <a href={`/status/${slug}`}>/status/{slug}</a>,
    formatCount(monitors.length, 'monitor'),
  ]);
  const body = (
    <>
      <PageHeading title="Status pages" lead="Public pages, each with a feed and badges.">
        {items.length > 0 && add}
      </PageHeading>
      <Card>
        {items.length > 0 ? (
          <Table columns={['Title', 'Public address', 'Shows']} rows={rows} />
        ) : (
          <Empty title="No status pages yet">
            <p>Show the people who rely on your servers whether they are up, with a feed and badges for your README.</p>
            {add}
          </Empty>
        )}
      </Card>
      <Pager nextCursor={nextCursor} />
    </>
  );
  return { title: 'Status pages', section, body };
}

function Badges({ page: { slug, url, monitors }, badges }: { page: StatusPage; badges: pages.BadgeChoice[] }): Html {
  return (
    <Card title="Badges">
      <p class="muted">
        Markdown for a README. Add <code>?show=uptime</code> to the image's address for the uptime. A badge keeps
        working when its monitor is renamed.
        {monitors.length > MAX_BADGES && ' Every monitor on the page has one like these.'}
      </p>
      {badges.map(({ name, label, reference }) => {
        // A bracket would end the Markdown link.
        const file = `${encodeURIComponent(reference).replaceAll('(', '%28').replaceAll(')', '%29')}.svg`;
        return (
          <div class="stack tight">
            {label !== name && (
              <p class="small">
                The public sees {displayText(name)} as “{displayText(label)}”. Give the monitor a name of its own to
                change that.
              </p>
            )}
            <div class="actions badges">
              <img src={`/status/${slug}/${file}`} alt={`State of ${displayText(name)}`} height="20" />
              <img src={`/status/${slug}/${file}?show=uptime`} alt={`Uptime of ${displayText(name)}`} height="20" />
            </div>
            <CodeBlock text={`[![Status](${url}/${file})](${url})`} copy />
          </div>
        );
      })}
    </Card>
  );
}

async function newView(service: Service, tenant: Tenant, draft: StatusPageDraft): Promise<View> {
  const title = 'New status page';
  const body = (
    <div class="medium stack">
      <PageHeading title={title} back={back} />
      {await editor(service, tenant, draft)}
    </div>
  );
  return { title, section, status: draft.problem?.status, body };
}

async function savedView(service: Service, tenant: Tenant, id: string, draft: StatusPageDraft): Promise<View> {
  const saved = await pages.getStatusPage(service, tenant, id);
  const title = displayText(saved.title);
  const body = (
    <div class="medium stack">
      <PageHeading title={title} lead={saved.url} back={back}>
        <a class="button" href={`/status/${saved.slug}`}>
          View the page
        </a>
        {!saved.managed && (
          <a class="button danger" href={`/status-pages/${id}/delete`}>
            Delete
          </a>
        )}
      </PageHeading>
      {saved.managed ? (
        <Notice tone="info">The config file declares this page. Change it there.</Notice>
      ) : (
        await editor(service, tenant, { ...draft, saved })
      )}
      {saved.monitors.length > 0 && (
        <Badges page={saved} badges={await pages.badgeChoices(service, tenant, saved, MAX_BADGES)} />
      )}
    </div>
  );
  return { title, section, status: draft.problem?.status, body };
}

export const statusPageAdminPages = [
  pageRoute({
    path: '/status-pages',
    access: 'session',
    handle: async ({ service, tenant, query }) =>
      listView(await pages.listStatusPages(service, tenant, { cursor: query.cursor, limit: LIST_LIMIT })),
  }),
  pageRoute({
    path: '/status-pages/new',
    access: 'session',
    handle: ({ service, tenant }) => newView(service, tenant, {}),
  }),
  pageRoute({
    method: 'post',
    path: '/status-pages/new',
    access: 'session',
    async handle({ service, tenant, form }) {
      const { value, problem } = await attempt(service, () =>
        pages.createStatusPage(service, tenant, readStatusPage(form)),
      );
      if (problem) return newView(service, tenant, { form, problem });
      return redirect(`/status-pages/${value.id}`, { notice: 'The status page is public now.' });
    },
  }),
  pageRoute({
    path: '/status-pages/:id',
    access: 'session',
    handle: ({ service, tenant, params }) => savedView(service, tenant, params.id, {}),
  }),
  pageRoute({
    method: 'post',
    path: '/status-pages/:id',
    access: 'session',
    async handle({ service, tenant, params: { id }, form }) {
      const { problem } = await attempt(service, async () =>
        pages.updateStatusPage(service, tenant, id, editsOf(form, await pages.getStatusPage(service, tenant, id))),
      );
      if (problem) return savedView(service, tenant, id, { form, problem });
      return redirect(`/status-pages/${id}`, { notice: 'Saved.' });
    },
  }),
  ...confirmationRoutes({
    path: '/status-pages/:id/delete',
    section,
    button: 'Delete status page',
    async describe({ service, tenant, params }) {
      const { id, title } = await pages.getStatusPage(service, tenant, params.id);
      return {
        title: `Delete ${displayText(title)}?`,
        consequence: 'The page, its feed and its badges stop working. The monitors stay.',
        back: `/status-pages/${id}`,
      };
    },
    async perform({ service, tenant, params }) {
      await pages.deleteStatusPage(service, tenant, params.id);
      return redirect('/status-pages', { notice: 'The status page is deleted.' });
    },
  }),
];
