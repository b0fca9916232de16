import type { Route } from '../route.ts';
import REPLIES from './replies.json' with { type: 'json' };
import { EXAMPLE_REQUESTS, type ExampleRequest, VARIABLES } from './requests.ts';

export interface Example {
  /** For a POSIX shell. */
  command: string;
  /** The shell variables that the command needs. */
  variables: [name: string, meaning: string][];
  /** Null where the response has no body. */
  reply: string | null;
}

function curlCommand({ method, path, auth }: Route, request: ExampleRequest, base: string): string {
  const { params = [], query = {}, body, withKey } = request;
  const values = [...params];
  const pairs = Object.entries(query).map(([name, value]) => `${name}=${value}`);
  // A URL in the query has to be encoded, which curl does only for a GET.
  const needsEncoding = pairs.some((pair) => pair.includes('_URL'));
  const search = pairs.length > 0 && !needsEncoding ? `?${pairs.join('&')}` : '';
  const url = `${base}${path.replace(/:\w+/g, () => values.shift() ?? '')}${search}`;
  const token = auth === 'admin' ? '$LOOKOUT_ADMIN_SECRET' : (auth === 'key' || withKey) && '$LOOKOUT_KEY';
  return [
    `curl ${method === 'get' ? '' : `-X ${method.toUpperCase()} `}${needsEncoding ? '-G ' : ''}"${url}"`,
    ...(needsEncoding ? pairs.map((pair) => `--data-urlencode "${pair}"`) : []),
    ...(token ? [`-H "Authorization: Bearer ${token}"`] : []),
    ...(body ? ['-H "Content-Type: application/json"', `-d @- <<EOF\n${JSON.stringify(body, null, 2)}\nEOF`] : []),
  ].join(' \\\n  ');
}

/** `base` is where the service is reached. */
export function exampleOf(route: Route, base: string): Example | null {
  const request = EXAMPLE_REQUESTS[route.id];
  if (!request) return null;
  const command = curlCommand(route, request, base);
  const reply = (REPLIES as Record<string, unknown>)[route.id] ?? null;
  return {
    command,
    variables: Object.entries(VARIABLES).filter(([name]) => new RegExp(`\\$${name}\\b`).test(command)),
    reply: reply === null || typeof reply === 'string' ? reply : JSON.stringify(reply, null, 2),
  };
}
