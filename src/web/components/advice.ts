import type { ErrorCode } from '../../probe/vocabulary.ts';

/** What to try first for a failure. A code whose message or finding already says that has no entry. */
export const ADVICE: Partial<Record<ErrorCode, string>> = {
  dns_error: 'Check the spelling of the host, and that its DNS record exists where this service can see it.',
  connection_error:
    'Check that the server is running, that the port is right, and that it listens on an address that this service can reach. A firewall or proxy in between can also refuse or drop the connection.',
  tls_error:
    'Check that the certificate is current, names this host and comes with its intermediates. If the port speaks plain HTTP, use http:// instead.',
  timeout:
    "Look in the server's log for the request. If it never arrived, a firewall may be dropping it. If it did, the server is overloaded or starting cold, or a proxy is buffering its reply.",
  redirect: 'Use the URL that it redirects to, or let the monitor follow redirects.',
  not_mcp_endpoint: 'Check the path. Most servers answer at /mcp, and older ones at /sse.',
  http_client_error:
    'Check the path, and whether a gateway in front of the server needs a header or an allowed address.',
  http_server_error:
    "Look in the server's log at this time. A 502, 503 or 504 usually comes from a gateway that cannot reach the server behind it.",
  rate_limited: 'Check less often, or exempt this service from the limit.',
  bot_challenge: "Exempt the MCP path from the CDN's bot protection, since no MCP client can solve a challenge.",
  mcp_missing_tools: 'If the change was intended, change what the monitor expects.',
  mcp_call_failed:
    'If this call used to pass, look at what is behind it, such as a database or an upstream API. If it is new or was not sent, check its name, arguments and expectations.',
};
