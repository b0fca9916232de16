import type { Definitions } from './definition.ts';

export const REACH_FINDINGS = {
  'dns-failure': ['error', 'The host name does not resolve.', 'Check its spelling and its DNS records.'],
  'tls-untrusted': [
    'error',
    'The certificate does not lead to a trusted authority.',
    'Serve the whole chain from a public authority. For a private one, name it in NODE_EXTRA_CA_CERTS.',
  ],
  'tls-wrong-host': ['error', 'The certificate does not cover this host name.', 'Issue a certificate that names it.'],
  'tls-expired': ['error', 'The certificate has expired.', 'Renew it, and automate the renewal.'],
  'tls-expiring': [
    'warning',
    'The certificate expires within 14 days.',
    'Renew it, or find out why renewal has stalled.',
  ],
  'slow-first-response': [
    'warning',
    'The first answer was slow, as after a cold start.',
    'Keep an instance warm: some clients give up after 10 s.',
  ],
  redirect: [
    'info',
    'The URL redirects.',
    'Use the final URL, which saves a round trip and works in clients that follow no redirects.',
  ],
  'redirect-cross-origin': [
    'warning',
    'The URL redirects to another origin, which gets no credentials.',
    'Use the final URL, or correct the host and port that the proxy writes into Location.',
  ],
  'redirect-changes-method': [
    'error',
    'POST is redirected with 301, 302 or 303, which clients follow as a GET without its body.',
    'Use the final URL, or redirect with 307 or 308.',
  ],
  'redirect-downgrade': [
    'error',
    'The URL redirects from https to http.',
    'Use the https form of the target, and have the server trust X-Forwarded-Proto from its proxy.',
  ],
  'redirect-loop': [
    'error',
    'The redirects do not end.',
    'Check that the proxy passes on the original scheme and host.',
  ],
  'bot-challenge': [
    'warning',
    'A bot challenge blocks access to the server.',
    'Exempt the MCP path from bot rules: no MCP client can solve a challenge.',
  ],
  'blocked-from-here': [
    'warning',
    'A firewall page refused this caller; the server may work from elsewhere.',
    'Allow this address, or check from another location.',
  ],
  'rate-limited': [
    'warning',
    'The server throttled the check.',
    'Check less often, or raise the limit for this caller.',
  ],
  'host-rejected': [
    'error',
    'The server refuses its own public Host header.',
    "Add the public host name to the allowed hosts of the server's DNS rebinding protection.",
  ],
  'not-mcp': ['error', 'Something answers at this URL, but not in MCP.', 'Check the path: most servers use /mcp.'],
  'not-found': [
    'error',
    'Nothing is served at this path.',
    'Check the path: most servers use /mcp, and many have retired /sse.',
  ],
  'endpoint-retired': [
    'error',
    'The server says that this endpoint is gone for good.',
    'Move to its successor, which is usually /mcp.',
  ],
} as const satisfies Definitions;
