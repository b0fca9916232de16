import { crawlerUserAgent, readContact } from '../../../service/directory/crawler-identity.ts';
import { Card, CodeBlock, type Html, Notice, PageHeading, Table } from '../../components/blocks.tsx';
import { pageRoute } from '../../page-route.ts';

const CADENCE = [
  ['It answers, or asks for authorization', 'About once a day'],
  ['Its tools or authorization changed', 'Every 6 hours, for 3 days'],
  ['It worked, and now fails', 'After 1 hour, then after 6, to tell a blip from an outage'],
  [
    'It does not answer, or its gateway says so (502 to 504)',
    'After 6 hours, then twice as long each time, up to a week',
  ],
  ['Its answer is not MCP, or is a 429', 'After 3 days, or later if Retry-After says so'],
];

function OptOut({ contact }: { contact: string }): Html {
  return (
    <Card title="How to opt out">
      <p>
        Send your host name to <a href={`mailto:${contact}?subject=Crawler%20opt-out`}>{contact}</a>. It is then never
        visited again, even if it is listed anew. It leaves the directory, and nobody can check it from here without a
        key. Name each subdomain that you mean. Visits to a URL also stop once no registry entry lists it.
      </p>
    </Card>
  );
}

export const botPages = [
  pageRoute({
    path: '/bot',
    access: 'public',
    async handle({ service }) {
      const contact = await readContact(service);
      const body = (
        <div class="medium stack">
          <PageHeading
            title="About the crawler"
            lead="It visits the remote servers that the MCP Registry lists, to show whether they answer and what tools they offer."
            back={{ href: '/directory', label: 'Directory' }}
          />
          {contact ? (
            <OptOut contact={contact} />
          ) : (
            <Notice tone="info">The crawler is off on this service, so there is nothing to opt out of.</Notice>
          )}
          <Card title="What it sends">
            <div class="stack tight">
              <p>
                A <code>tools/list</code> request for each page of tools, or <code>server/discover</code> if there are
                none. If your server needs a session, it sends <code>initialize</code> and its notification first, and
                closes the session afterwards. If your server asks for authorization, it reads the public OAuth
                discovery documents with GET.
              </p>
              <p>
                It never calls a tool, gets a prompt or reads a resource. It sends no credential and no cookie,
                registers no client and never requests a token.
              </p>
              {contact && <CodeBlock text={`User-Agent: ${crawlerUserAgent(service, { contact })}`} />}
            </div>
          </Card>
          <Card title="How often it comes">
            <div class="stack tight">
              <Table columns={['Your endpoint', 'Next visit']} rows={CADENCE} />
              <p>It keeps at most two requests in flight to one host name.</p>
            </div>
          </Card>
        </div>
      );
      return { title: 'About the crawler', section: 'directory', body };
    },
  }),
];
