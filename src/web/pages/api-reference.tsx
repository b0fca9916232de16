import { type Json, type JsonObject, member } from '../../drift/json.ts';
import { groupBy } from '../../drift/memo.ts';
import { Card, CodeBlock, type Html, PageHeading } from '../components/blocks.tsx';
import { type Parameter, parametersOf } from '../components/parameters.ts';
import { ParameterTable } from '../components/tools.tsx';
import { capitalize } from '../format.ts';
import { page } from '../page.ts';

type Content = Record<string, { schema?: Json }>;

/** The part of OpenAPI that our document uses. */
interface Operation {
  operationId: string;
  summary: string;
  security: Record<string, unknown>[];
  parameters: { name: string; in: string; required: boolean; schema: JsonObject }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

interface Entry extends Operation {
  method: string;
  path: string;
}

const JSON_TYPE = 'application/json';

function groupOf({ path }: Entry): string {
  const [, first, second = ''] = path.split('/');
  if (first === 'admin') return 'Operator';
  if (first !== 'v1') return 'Service';
  return ['check', 'status', 'tools', 'drift', 'connect'].includes(second)
    ? 'Any endpoint'
    : capitalize(second.replace('-', ' '));
}

function entriesOf(document: object): Entry[] {
  const { paths } = document as { paths: Record<string, Record<string, Operation>> };
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
}

const anchorOf = (group: string): string => group.toLowerCase().replaceAll(' ', '-');

function Fields({ title, parameters }: { title: string; parameters: Parameter[] }): Html | null {
  return parameters.length > 0 ? <ParameterTable title={title} parameters={parameters} /> : null;
}

/** Nested fields are left to the OpenAPI document, except those of a list's items. */
function replyFields(schema: Json | undefined): Parameter[] {
  const isList = member(member(schema, 'properties'), 'items') !== undefined;
  return parametersOf(schema, isList ? 2 : 0).map((field) => ({ ...field, required: false }));
}

function OperationEntry({ entry }: { entry: Entry }): Html {
  const { operationId, method, path, summary, security, parameters, requestBody, responses } = entry;
  const [needs] = Object.keys(security[0] ?? {});
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  const query = {
    properties: Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema])),
    required: inQuery.filter(({ required }) => required).map(({ name }) => name),
  };
  const [status, { content = {} } = {}] = Object.entries(responses)[0] ?? [];
  return (
    <details class="entry" id={operationId}>
      <summary>
        <span class="method">{method}</span>
        <code>{path}</code>
        <span class="gist">{summary}</span>
        {needs && <span class="tag">{needs}</span>}
      </summary>
      <div class="stack">
        <p>
          {summary}.{' '}
          <span class="muted">
            Replies {status} with {Object.keys(content)[0] ?? 'no body'}.
          </span>
        </p>
        <Fields title="Query" parameters={parametersOf(query)} />
        <Fields title="Body" parameters={parametersOf(requestBody?.content[JSON_TYPE]?.schema)} />
        <Fields title="Reply" parameters={replyFields(content[JSON_TYPE]?.schema)} />
      </div>
    </details>
  );
}

function Reference({ document, base }: { document: object; base: string }): Html {
  const groups = [...groupBy(entriesOf(document), groupOf)];
  const example = `curl ${base}/v1/check \\\n  -H 'Content-Type: application/json' \\\n  -d '{"url": "https://mcp.example.com/mcp"}'`;
  return (
    <>
      <PageHeading title="API reference" lead="Checks, monitors and alerts over HTTP, in JSON.">
        <a class="button" href="/openapi.json">
          OpenAPI document
        </a>
      </PageHeading>
      <div class="halves">
        <Card title="From a program">
          <CodeBlock text={example} copy />
          <p class="muted">
            Send a key as <code>Authorization: Bearer KEY</code>. Lists are <code>{'{ items, nextCursor }'}</code>, and
            errors are <code>{'{ error: { code, message } }'}</code>.
          </p>
        </Card>
        <Card title="From an agent">
          <CodeBlock text={`${base}/mcp`} copy />
          <p class="muted">
            This service is an MCP server too. Its tools check an endpoint, and report its drift, its uptime and the
            clients that it works in. It needs no key, but a key raises the quota.
          </p>
        </Card>
      </div>
      <nav class="tabs" aria-label="Subjects">
        {groups.map(([group]) => (
          <a href={`#${anchorOf(group)}`}>{group}</a>
        ))}
      </nav>
      {groups.map(([group, entries]) => (
        <Card title={group} id={anchorOf(group)}>
          <div class="entries">
            {entries.map((entry) => (
              <OperationEntry entry={entry} />
            ))}
          </div>
        </Card>
      ))}
    </>
  );
}

export const apiReferencePages = [
  page({
    path: '/api',
    access: 'public',
    handle: ({ service, apiDocument }) => ({
      title: 'API reference',
      section: 'api',
      body: <Reference document={apiDocument()} base={service.publicUrl} />,
    }),
  }),
];
