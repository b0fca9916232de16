import type { Definitions } from './definition.ts';

/** Seen only while real clients' openings are sent. */
export const OPENING_FINDINGS = {
  'get-refused': [
    'warning',
    'A GET for the event stream gets an error other than 405, and Cursor is reported to disconnect.',
    'Answer GET with 405 if the server has no such stream.',
  ],
  'get-not-a-stream': [
    'warning',
    'A GET for the event stream succeeds with something else, so version 1 of the TypeScript SDK reconnects every second.',
    'Answer GET with an event stream, or with 405.',
  ],
  'notification-unended': [
    'warning',
    'The reply to notifications/initialized does not end, and version 2 of the TypeScript SDK waits for that.',
    'Answer notifications with 202 and no body.',
  ],
  'headers-too-large': [
    'warning',
    "A reply has over 16 KB of headers, which Node's fetch refuses.",
    'Send fewer or shorter headers. Cookies and content security policies are the usual cause.',
  ],
  'unasked-continue': [
    'warning',
    "A reply starts with a 100 Continue that was not asked for, which Node's fetch refuses.",
    'Send 100 Continue only to a request with Expect: 100-continue.',
  ],
} as const satisfies Definitions;
