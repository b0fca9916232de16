import type { ConnectResult } from '../../compat/result.ts';
import { connectEndpoint, connectInputSchema } from '../../service/endpoints/connect.ts';
import { parseInput } from '../../service/errors.ts';
import { StateBadge } from '../components/badge.tsx';
import { Card, Figures, type Html, Lighthouse, PageHeading } from '../components/blocks.tsx';
import { authMethod, CheckError, Findings, ServerFacts, Timings } from '../components/check-report.tsx';
import { ClientMatrix } from '../components/client-matrix.tsx';
import { Form, TextField } from '../components/form.tsx';
import { Time } from '../components/time.tsx';
import { ToolList } from '../components/tools.tsx';
import { displayText, formatCount, formatMs, formatNumber, NONE } from '../format.ts';
import { pageRoute } from '../page-route.ts';
import { useRenderContext } from '../render-context.ts';
import { attempt, type FormProblem, redirect } from '../respond.ts';

const FEATURES = [
  [
    'Is it alive?',
    'A real MCP exchange in any revision, with the time that each phase took and the cause of any failure.',
  ],
  [
    'What does it expose?',
    'Every tool with its parameters, how callers are authorized, and each departure from the specification with its fix.',
  ],
  [
    'Will it work in my client?',
    'A verdict for Claude, ChatGPT, Cursor, VS Code, the SDKs and more, with the setup for each.',
  ],
  [
    'Did a change break callers?',
    'A monitor compares schemas by meaning. A breaking change comes with a call that used to work and now fails.',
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

function Introduction({ values, problem }: { values?: URLSearchParams; problem?: FormProblem }): Html {
  return (
    <>
      <div class="hero">
        <Lighthouse />
        <h1>Is that MCP server working?</h1>
        <p class="lead">Paste its URL to find out. The check lists tools and never calls one.</p>
        <CheckForm values={values} problem={problem} />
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

function MonitorThis({ url }: { url: string }): Html {
  if (!useRenderContext().session) {
    return (
      <a class="button" href="/sign-in?next=/monitors/new">
        Log in to monitor it
      </a>
    );
  }
  // A POST, because a URL may hold a token.
  return (
    <Form action="/monitors/new" class="inline">
      <input type="hidden" name="url" value={url} />
      <button type="submit" class="button" name="intent" value="fill">
        Monitor this server
      </button>
    </Form>
  );
}

function Report({ result, form, url }: { result: ConnectResult; form: URLSearchParams; url: URL }): Html {
  const { status, endpoint, checkedAt, tools, toolCount, findings, clients } = result;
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
        <MonitorThis url={url.href} />
      </PageHeading>
      <CheckError check={result} />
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
            {tools ? <ToolList tools={tools} /> : <p class="muted">No whole list of tools was read.</p>}
          </Card>
          {status !== 'down' && (
            <Card title="Will it work in your client?">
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
  pageRoute({ path: '/', access: 'public', handle: () => ({ ...FRONT_PAGE, body: <Introduction /> }) }),
  pageRoute({ path: '/check', access: 'public', handle: () => redirect('/') }),
  pageRoute({
    method: 'post',
    path: '/check',
    access: 'public',
    async handle({ service, caller, form }) {
      const { value, problem } = await attempt(service, async () => {
        const input = parseInput(connectInputSchema, { url: form.get('url') ?? '', include_tools: true });
        return { url: input.url, result: await connectEndpoint(service, caller, input) };
      });
      if (problem)
        return { ...FRONT_PAGE, status: problem.status, body: <Introduction values={form} problem={problem} /> };
      return { ...FRONT_PAGE, title: value.url.host, body: <Report {...value} form={form} /> };
    },
  }),
];
