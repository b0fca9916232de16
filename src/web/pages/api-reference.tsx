import { type Json, type JsonObject, member } from '../../base/json.ts';
import { groupBy } from '../../base/memo.ts';
import { notFound } from '../../service/errors.ts';
import { Card, CodeBlock, type Html, PageHeading } from '../components/blocks.tsx';
import { type Parameter, parametersOf } from '../components/parameters.ts';
import { ParameterTable } from '../components/tools.tsx';
import { capitalize } from '../format.ts';
import { type PageRoute, pageRoute } from '../page-route.ts';

type Content = Record<string, { schema?: Json }>;

export interface Operation {
  id: string;
  method: string;
  path: string;
  summary: string;
  auth: 'none' | 'key' | 'admin';
  /** Its part of the OpenAPI document. */
  describe(): object;
}

/** The part of OpenAPI that our document uses. */
interface OpenApiOperation {
  parameters: { name: string; in: string; required: boolean; schema: JsonObject }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

const AUTH_NOTES = { none: 'It needs no key.', key: 'It needs a key.', admin: 'It needs the admin secret.' };

const JSON_TYPE = 'application/json';

function groupOf({ path }: Operation): string {
  const [, first, second = ''] = path.split('/');
  if (first === 'admin') return 'Operator';
  if (first !== 'v1') return 'Service';
  return ['check', 'status', 'tools', 'drift', 'connect'].includes(second)
    ? 'Any endpoint'
    : capitalize(second.replace('-', ' '));
}

const anchorOf = (group: string): string => group.toLowerCase().replaceAll(' ', '-');

function Fields({ title, parameters }: { title: string; parameters: Parameter[] }): Html | null {
  return parameters.length > 0 ? <ParameterTable title={title} parameters={parameters} /> : null;
}

/** Nested fields are left to the OpenAPI document, except those of a list's items. */
function responseFields(schema: Json | undefined): Parameter[] {
  const isList = member(member(schema, 'properties'), 'items') !== undefined;
  return parametersOf(schema, isList ? 2 : 0).map((field) => ({ ...field, required: false }));
}

function OperationDetails({ operation }: { operation: Operation }): Html {
  const { method, path, summary, auth } = operation;
  const { parameters, requestBody, responses } = operation.describe() as OpenApiOperation;
  const inQuery = parameters.filter((parameter) => parameter.in === 'query');
  const query = {
    properties: Object.fromEntries(inQuery.map(({ name, schema }) => [name, schema])),
    required: inQuery.filter(({ required }) => required).map(({ name }) => name),
  };
  const [status, { content = {} } = {}] = Object.entries(responses)[0] ?? [];
  return (
    <>
      <PageHeading
        title={`${method.toUpperCase()} ${path}`}
        lead={`${summary}.`}
        back={{ href: `/api#${anchorOf(groupOf(operation))}`, label: 'API reference' }}
      />
      <Card>
        <p>
          {AUTH_NOTES[auth]} It replies {status} with {Object.keys(content)[0] ?? 'no body'}.
        </p>
        <Fields title="Query" parameters={parametersOf(query)} />
        <Fields title="Body" parameters={parametersOf(requestBody?.content[JSON_TYPE]?.schema)} />
        <Fields title="Reply" parameters={responseFields(content[JSON_TYPE]?.schema)} />
      </Card>
    </>
  );
}

function OperationLink({ id, method, path, summary, auth }: Operation): Html {
  return (
    <a class="entry operation" href={`/api/${id}`}>
      <span class="method">{method.toUpperCase()}</span>
      <code>{path}</code>
      <span class="gist">{summary}</span>
      {auth !== 'none' && <span class="tag">{auth}</span>}
    </a>
  );
}

function Reference({ operations, base }: { operations: Operation[]; base: string }): Html {
  const groups = [...groupBy(operations, groupOf)];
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
              <OperationLink {...entry} />
            ))}
          </div>
        </Card>
      ))}
    </>
  );
}

export const apiReferencePages = (operations: Operation[]): PageRoute[] => [
  pageRoute({
    path: '/api',
    access: 'public',
    handle: ({ service }) => ({
      title: 'API reference',
      section: 'api',
      body: <Reference operations={operations} base={service.publicUrl} />,
    }),
  }),
  pageRoute({
    path: '/api/:id',
    access: 'public',
    handle({ params }) {
      const operation = operations.find(({ id }) => id === params.id);
      if (!operation) throw notFound('page');
      return { title: operation.summary, section: 'api', body: <OperationDetails operation={operation} /> };
    },
  }),
];
