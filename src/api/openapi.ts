import * as z from 'zod';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../net/identity.ts';
import { ERROR_STATUS } from '../service/errors.ts';
import { toJsonSchema } from './json-schema.ts';
import type { Access, Route } from './route.ts';

const errorSchema = z.object({
  error: z.object({
    code: z.enum(Object.keys(ERROR_STATUS)),
    message: z.string(),
    fields: z.record(z.string(), z.string()).optional().describe('What is wrong with each field'),
  }),
});

const SECURITY: Record<Access, object[]> = { none: [{}, { key: [] }], key: [{ key: [] }], admin: [{ admin: [] }] };

function jsonContent(schema: z.ZodType): object {
  return { 'application/json': { schema: toJsonSchema(schema) } };
}

function describeParameters({ path, query }: Route): object[] {
  const { properties = {}, required = [] } = query ? toJsonSchema(query) : {};
  return [
    ...Array.from(path.matchAll(/:(\w+)/g), ([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    })),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      in: 'query',
      required: required.includes(name),
      schema,
    })),
  ];
}

function describeSuccess({ response, status = 200 }: Route): object {
  if (!response) return { 204: { description: 'Done' } };
  const content = typeof response === 'string' ? { [response]: {} } : jsonContent(response);
  return { [status]: { description: 'Success', content } };
}

/** Made from the same schemas that validate requests. */
export function describeOperation(route: Route): object {
  return {
    operationId: route.id,
    summary: route.summary,
    security: SECURITY[route.auth],
    parameters: describeParameters(route),
    requestBody: route.body && { required: !route.body.safeParse({}).success, content: jsonContent(route.body) },
    responses: { ...describeSuccess(route), default: { $ref: '#/components/responses/Error' } },
  };
}

export const openApiPath = ({ path }: Route): string => path.replace(/:(\w+)/g, '{$1}');

export function openApiDocument(routes: readonly Route[], publicUrl: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes) {
    const path = openApiPath(route);
    paths[path] = { ...paths[path], [route.method]: describeOperation(route) };
  }
  return {
    openapi: '3.1.0',
    info: {
      title: PRODUCT_NAME,
      version: PRODUCT_VERSION,
      description: 'Uptime and tool drift of remote MCP servers. The MCP server is at `/mcp`.',
    },
    servers: [{ url: publicUrl }],
    paths,
    components: {
      responses: {
        Error: {
          description: 'An error. 429 and 503 carry `Retry-After`.',
          content: jsonContent(errorSchema),
        },
      },
      securitySchemes: {
        key: { type: 'http', scheme: 'bearer', description: 'A key from `mcp-lookout keys create`' },
        admin: { type: 'http', scheme: 'bearer', description: '`LOOKOUT_ADMIN_SECRET`' },
      },
    },
  };
}
