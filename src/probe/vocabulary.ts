export const STATELESS_REVISION = '2026-07-28';
/** Newest first. */
export const HANDSHAKE_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const;
export const REVISIONS = [STATELESS_REVISION, ...HANDSHAKE_REVISIONS] as const;
export type Revision = (typeof REVISIONS)[number];

/** 2026-07-28 made every request stand alone; the revisions before it open with `initialize`. */
export type Era = 'stateless' | 'handshake';

export const eraOf = (revision: string): Era => (revision === STATELESS_REVISION ? 'stateless' : 'handshake');

export const TRANSPORTS = ['streamable-http', 'sse', 'stdio'] as const;
export type Transport = (typeof TRANSPORTS)[number];
export const TRANSPORT_NAMES = { 'streamable-http': 'Streamable HTTP', sse: 'HTTP+SSE', stdio: 'stdio' };

export const STATUSES = ['up', 'degraded', 'auth_required', 'inconclusive', 'down'] as const;
export type Status = (typeof STATUSES)[number];

export const ERROR_CODES = [
  'dns_error',
  'connection_error',
  'tls_error',
  'timeout',
  'redirect',
  'blocked_target',
  'not_mcp_endpoint',
  'auth_required',
  'http_client_error',
  'rate_limited',
  'bot_challenge',
  'http_server_error',
  'limit_exceeded',
  'mcp_protocol_error',
  'mcp_version_mismatch',
  'mcp_missing_tools',
  'mcp_tools_changed',
  'credential_expired',
  'mcp_call_failed',
  'mcp_list_unreadable',
  'checks_overdue',
  'slow',
  'unstable',
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** The lists beside the tools, in the order of reading. Resources come last, since that list may be huge. */
export const OPTIONAL_LISTS = ['prompts', 'resourceTemplates', 'resources'] as const;
export type OptionalList = (typeof OPTIONAL_LISTS)[number];

/** The parts of a snapshot that a check may fail to read without failing itself. */
export const OPTIONAL_PARTS = ['instructions', 'capabilities', ...OPTIONAL_LISTS] as const;
export type OptionalPart = (typeof OPTIONAL_PARTS)[number];
