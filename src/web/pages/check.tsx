import type { ConnectResult } from '../../compat/result.ts';
import type { Evidence } from '../../probe/observation.ts';
import type { Banner } from '../../service/context.ts';
import { connectInputSchema, connectWithRedirects } from '../../service/endpoints/connect.ts';
import { parseInput } from '../../service/errors.ts';
import { StateBadge } from '../components/badge.tsx';
import { Card, Figures, type Html, Lighthouse, Notice, PageHeading } from '../components/blocks.tsx';
import { authMethod, CheckError, Findings, ServerFacts, Timings } from '../components/check-report.tsx';
import { ClientMatrix } from '../components/client-matrix.tsx';
import { Form, TextField } from '../components/form.tsx';
import { SnapshotParts } from '../components/snapshot.tsx';
import { Time } from '../components/time.tsx';
import { ToolList } from '../components/tools.tsx';
import { draftCookie } from '../cookies.ts';
import { displayText, formatCount, formatMs, formatNumber, NONE } from '../format.ts';
import { pageRoute } from '../page-route.ts';
import { useRenderContext } from '../render-context.ts';
import { attempt, type FormProblem, redirect } from '../respond.ts';
import { typedUrl } from '../typed-url.ts';
import { draftOf, readDraft } from './monitor-form/draft.ts';

const FEATURES = [
  [
    'Is it alive?',
    'A real MCP exchange in any revision, with the time that each phase took and the cause of any failure.',
  ],
  [
    'What does it expose?',
    'Every tool, prompt and resource, how callers are authorized, and each departure from the specification with its fix.',
  ],
  [
    'Will it work in my client?',
    'A verdict for Claude, ChatGPT, Cursor, VS Code, the SDKs and more, with the setup for each.',
  ],
  [
    'Did a change break callers?',
    'A monitor compares schemas by meaning. A breaking change comes with a call that the old schema accepts and the new one refuses.',
  ],
];

function CheckForm({ values, problem }: { values?: URLSearchParams; problem?: FormProblem }): Html {
  return (
    <Form action="/check" class="check-form" values={values} problem={problem}>
      <TextField
        name="url"
        label="Server URL"
        placeholder="https://mcp.example.com/mcp"
        inputmode="url"
        required
        autofocus={!values}
      />
      <button type="submit" class="button primary">
        Check
      </button>
    </Form>
  );
}

interface IntroductionProps {
  samples: Banner['samples'];
  values?: URLSearchParams;
  problem?: FormProblem;
}

function Introduction({ samples = [], values, problem }: IntroductionProps): Html {
  return (
    <>
      <div class="hero">
        <Lighthouse />
        <h1>Is that MCP server working?</h1>
        <p class="lead">Paste its URL to find out. The check lists tools and never calls one.</p>
        <CheckForm values={values} problem={problem} />
        {/* Only a logged-in operator may reach them, since they are on loopback. */}
        {useRenderContext().session && samples.length > 0 && (
          <Form action="/check" class="actions samples">
            <span class="muted small">Or try a sample server:</span>
            {samples.map(({ name, url }) => (
              <button type="submit" class="button small" name="url" value={url}>
                {name}
              </button>
            ))}
          </Form>
        )}
      </div>
      <div class="answers">
        {FEATURES.map(([question, answer]) => (
          <section>
            <h2>{question}</h2>
            <p class="muted">{answer}</p>
          </section>
        ))}
      </div>
    </>
  );
}

function MonitorThis({ draft }: { draft: Record<string, string> }): Html {
  return (
    <Form action="/check/monitor" class="inline">
      {Object.entries(draft).map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      <button type="submit" class="button">
        {useRenderContext().session ? 'Monitor this server' : 'Log in to monitor it'}
      </button>
    </Form>
  );
}

interface ReportProps {
  result: ConnectResult;
  redirects: Evidence['redirects'];
  form: URLSearchParams;
  url: URL;
}

function Report({ result, redirects, form, url }: ReportProps): Html {
  const { status, endpoint, checkedAt, tools, toolCount, findings, clients } = result;
  const finalUrl = redirects.at(-1)?.to;
  const title = (
    <>
      {displayText(result.server?.name || url.host, 100)} <StateBadge state={status} />
    </>
  );
  const lead = (
    <>
      {endpoint} · checked at <Time at={checkedAt} as="seconds" />
    </>
  );
  return (
    <>
      <CheckForm values={form} />
      <PageHeading title={title} lead={lead}>
        <MonitorThis draft={draftOf(url, result, redirects)} />
      </PageHeading>
      {finalUrl && (
        <Notice tone="info">
          This URL redirects to <code>{displayText(finalUrl, 2048)}</code>.
        </Notice>
      )}
      <CheckError check={result} owned />
      <Figures
        items={[
          ['Took', formatMs(result.latencyMs)],
          ['Tools', formatNumber(toolCount)],
          ['Revision', displayText(result.protocolVersion ?? NONE, 20)],
          ['Authorization', authMethod(result) ?? NONE],
        ]}
      />
      <div class="columns">
        <div class="stack">
          {(findings.length > 0 || status === 'up') && (
            <Card title="Findings">
              <Findings findings={findings} />
            </Card>
          )}
          <Card title="Tools" aside={tools && formatCount(tools.length, 'tool')}>
            {tools || status === 'up' ? (
              <ToolList tools={tools ?? []} />
            ) : (
              <p class="muted">No whole list of tools was read.</p>
            )}
          </Card>
          <SnapshotParts snapshot={result} />
          {status !== 'down' && (
            <Card title="Will it work in your client?" id="clients">
              <ClientMatrix clients={clients} />
            </Card>
          )}
        </div>
        <div class="stack">
          <Card title="Server">
            <ServerFacts check={result} />
          </Card>
          <Card title="Timings">
            <Timings check={result} />
          </Card>
        </div>
      </div>
    </>
  );
}

const FRONT_PAGE = { title: 'Check an MCP server', section: 'check' } as const;

export const checkPages = [
  pageRoute({
    path: '/',
    access: 'public',
    handle: ({ service }) => ({
      ...FRONT_PAGE,
      body: <Introduction samples={service.banner?.samples} />,
    }),
  }),
  pageRoute({ path: '/check', access: 'public', handle: () => redirect('/') }),
  pageRoute({
    method: 'post',
    path: '/check',
    access: 'public',
    async handle({ service, caller, form }) {
      const { value, problem } = await attempt(service, async () => {
        const input = parseInput(connectInputSchema, { url: typedUrl(form.get('url')), include_tools: true });
        return { url: input.url, ...(await connectWithRedirects(service, caller, input)) };
      });
      if (problem)
        return {
          ...FRONT_PAGE,
          status: problem.status,
          body: <Introduction samples={service.banner?.samples} values={form} problem={problem} />,
        };
      return { ...FRONT_PAGE, title: value.url.host, body: <Report {...value} form={form} /> };
    },
  }),
  pageRoute({
    method: 'post',
    path: '/check/monitor',
    access: 'public',
    ignoresSession: true,
    handle: ({ service, request, form }) =>
      redirect('/monitors/new?from=check', { cookie: draftCookie(service, request, readDraft(form)) }),
  }),
];
