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
  /** A request that works against the service at `base`, and its reply. */
  example(base: string): Example | null;
}

interface Example {
  command: string;
  variables: [name: string, meaning: string][];
  reply: string | null;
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
  // A pattern is left to the OpenAPI document: a refusal says the same in words.
  const readable = parameters.map((it) => ({
    ...it,
    limits: it.limits.filter((limit) => !limit.startsWith('matches ')),
  }));
  return parameters.length > 0 ? <ParameterTable title={title} parameters={readable} /> : null;
}

/** Nested fields are left to the OpenAPI document, except those of a list's items. */
function responseFields(schema: Json | undefined): Parameter[] {
  const isList = member(member(schema, 'properties'), 'items') !== undefined;
  return parametersOf(schema, isList ? 2 : 0).map((field) => ({ ...field, required: false }));
}

/** A body whose `type` decides its other fields gets a table of the shared ones, and a table for each type. */
function BodyFields({ schema }: { schema: Json | undefined }): Html {
  const branches = member(schema, 'oneOf');
  if (!Array.isArray(branches)) return <Fields title="Body" parameters={parametersOf(schema)} />;
  const tables = branches.map((branch) => parametersOf(branch));
  const isSame = (a: Parameter, b: Parameter): boolean => a.name === b.name && a.description === b.description;
  const isShared = (parameter: Parameter): boolean =>
    tables.every((table) => table.some((it) => isSame(it, parameter)));
  return (
    <>
      <Fields title="Body" parameters={parametersOf(schema).filter(isShared)} />
      {branches.map((branch, index) => (
        <Fields
          title={`With type ${member(member(member(branch, 'properties'), 'type'), 'const')}`}
          parameters={tables[index]?.filter((parameter) => !isShared(parameter)) ?? []}
        />
      ))}
    </>
  );
}

function Command({ example: { command, variables } }: { example: Example }): Html {
  return (
    <>
      <CodeBlock text={command} copy />
      {variables.length > 0 && (
        <p class="muted">
          In your shell, first set{' '}
          {variables.map(([name, meaning], index) => (
            <>
              {index > 0 && '; '}
              <code>{name}</code> to {meaning}
            </>
          ))}
          .
        </p>
      )}
    </>
  );
}

function OperationDetails({ operation, base }: { operation: Operation; base: string }): Html {
  const example = operation.example(base);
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
      <Card title="Request">
        <p>
          {AUTH_NOTES[auth]} It replies {status} with {Object.keys(content)[0] ?? 'no body'}.
        </p>
        {example && <Command example={example} />}
        <Fields title="Query" parameters={parametersOf(query)} />
        <BodyFields schema={requestBody?.content[JSON_TYPE]?.schema} />
      </Card>
      {Object.keys(content).length > 0 && (
        <Card title="Reply">
          {example?.reply && <CodeBlock text={example.reply} />}
          <Fields title="Fields" parameters={responseFields(content[JSON_TYPE]?.schema)} />
        </Card>
      )}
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
  const example = operations.find(({ id }) => id === 'listMonitors')?.example(base);
  return (
    <>
      <PageHeading title="API reference" lead="Checks, monitors and alerts over HTTP, in JSON.">
        <a class="button" href="/openapi.json">
          OpenAPI document
        </a>
      </PageHeading>
      <div class="halves">
        <Card title="From a program">
          {example && <Command example={example} />}
          <p class="muted">
            Each route below has a request to copy, and its reply. Lists are <code>{'{ items, nextCursor }'}</code>, and
            errors are <code>{'{ error: { code, message } }'}</code>.
          </p>
        </Card>
        <Card title="From an agent">
          <CodeBlock text={`${base}/mcp`} copy />
          <p class="muted">
            This service is an MCP server too. Its tools check an endpoint, and report its drift, its uptime and the
            clients that it works in. It needs no key, but with one it also answers from your monitors.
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
    handle({ service, params }) {
      const operation = operations.find(({ id }) => id === params.id);
      if (!operation) throw notFound('page');
      return {
        title: operation.summary,
        section: 'api',
        body: <OperationDetails operation={operation} base={service.publicUrl} />,
      };
    },
  }),
];
