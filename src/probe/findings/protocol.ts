import type { Definitions } from './definition.ts';

export const PROTOCOL_FINDINGS = {
  'wrong-content-type': [
    'error',
    'A reply is labelled neither application/json nor text/event-stream, so strict clients drop it.',
    'Set the Content-Type.',
  ],
  'content-type-repeated': [
    'warning',
    'A reply has more than one Content-Type, so some clients drop it.',
    'Send one. A proxy may be adding its own.',
  ],
  'reply-with-202': [
    'error',
    'A result is sent with status 202, whose body clients do not read.',
    'Answer requests with 200, and keep 202 for notifications.',
  ],
  'reply-on-get-stream': [
    'warning',
    'A request is accepted with 202 and answered on the GET stream, which clients need not open.',
    'Send each reply in the response to its POST.',
  ],
  'reply-extra-members': [
    'error',
    'A reply has members beside jsonrpc, id and result, such as "error": null, so strict clients drop it.',
    'Leave them out.',
  ],
  'reply-byte-order-mark': [
    'warning',
    'A JSON reply starts with a byte order mark, which some clients cannot parse.',
    'Write UTF-8 without one.',
  ],
  'reply-batched': [
    'warning',
    'A single request is answered with a JSON array, which some clients refuse.',
    'Send the reply object alone.',
  ],
  'stream-message-wrapped': [
    'error',
    'A message in an event or on standard output is inside a JSON array or follows a byte order mark, so clients drop it.',
    'Send each message as a bare JSON object.',
  ],
  'id-type-changed': ['warning', "A reply gives the request's numeric id as a string.", 'Return the id unchanged.'],
  'id-zero-refused': [
    'warning',
    'initialize fails when its id is 0, which is where the TypeScript SDKs start counting.',
    'Test whether a message has an id, and not whether the id is truthy.',
  ],
  'sse-event-unterminated': [
    'error',
    'An event lacks its closing blank line, so clients never see it.',
    'End each event with two newlines.',
  ],
  'legacy-sse-transport': [
    'warning',
    'The server speaks only the deprecated HTTP+SSE transport.',
    'Offer Streamable HTTP: some clients have nothing else.',
  ],
  'sse-endpoint-cross-origin': [
    'error',
    'The endpoint event names another origin, where nothing may be posted.',
    'Send a relative path in the event.',
  ],
  'sse-buffered': [
    'error',
    'The event stream gave no endpoint event, as when a proxy holds events back.',
    'Turn off buffering for this path, or send X-Accel-Buffering: no.',
  ],
  'stdout-noise': [
    'warning',
    'The server writes lines that are not JSON-RPC to standard output.',
    'Log to standard error.',
  ],
  'initialize-result-invalid': [
    'warning',
    'The result of initialize is malformed, so strict clients cannot connect.',
    'Give serverInfo a version, write empty capabilities as {}, and leave out what is null.',
  ],
  'notification-not-202': [
    'warning',
    'notifications/initialized is answered with a body-bearing status instead of 202. Codex is reported to abort on this.',
    'Answer notifications with 202 and no body.',
  ],
  'notification-204': [
    'info',
    'notifications/initialized is answered with 204 instead of 202.',
    'Answer notifications with 202.',
  ],
  'notification-answered': [
    'warning',
    'notifications/initialized gets a JSON-RPC reply, which clients log as an error.',
    'Do not reply to a message that has no id.',
  ],
  'initialized-rejected': [
    'error',
    'notifications/initialized is refused, which ends the connection in most clients.',
    'Accept notifications, which have no id, with 202.',
  ],
  'session-lost': [
    'error',
    'The server forgot a session that it had just opened.',
    'Share sessions between replicas, route by Mcp-Session-Id, or run stateless.',
  ],
  'single-session-server': [
    'error',
    'The server takes one session only, and it is taken.',
    'Make a new transport for each session.',
  ],
  'session-limit': [
    'error',
    'The server has run out of sessions.',
    'Expire idle sessions: many clients never close theirs.',
  ],
  'modern-probe-5xx': [
    'warning',
    'A 2026-07-28 request gets a server error. Clients that try that revision first may give up.',
    'Refuse unknown methods and revisions with a 4xx or a JSON-RPC error.',
  ],
  'modern-probe-hangs': [
    'warning',
    'A 2026-07-28 request went unanswered while the older handshake worked. Clients that try that revision first may give up.',
    'Answer every request, if only with an error.',
  ],
  'modern-list-fails': [
    'error',
    'The server advertises 2026-07-28 but does not list its tools in that revision.',
    'Serve tools/list without a session, or stop advertising the revision.',
  ],
  'modern-result-invalid': [
    'error',
    'A 2026-07-28 tool list lacks resultType, ttlMs or cacheScope, so strict clients load no tools.',
    'Add all three, for example "complete", 0 and "private".',
  ],
  'discover-fails': [
    'warning',
    'The server speaks 2026-07-28 but does not answer server/discover, which clients use to detect that. Its instructions, prompts and resources could not be read.',
    'Implement server/discover.',
  ],
  'discover-result-invalid': [
    'warning',
    'The result of server/discover is malformed, so strict clients cannot use 2026-07-28.',
    'Write empty capabilities as {}, and leave out what is null.',
  ],
  'discover-omits-tools': [
    'warning',
    'The server lists tools, but server/discover declares no tools capability, so clients may never ask for them.',
    'Declare "capabilities": { "tools": {} }.',
  ],
  'handshake-fails': [
    'error',
    'The server works in 2026-07-28, but the older handshake, which it also offers, is broken.',
    'Fix the initialize path: many clients know no other.',
  ],
  'version-echoed': [
    'warning',
    'initialize repeats whatever revision is offered, even one that does not exist.',
    'Answer with a revision that the server implements.',
  ],
  'no-version-negotiation': [
    'warning',
    'initialize refuses a newer revision instead of naming its own, which stops clients that offer it.',
    'Answer with the newest revision that the server supports.',
  ],
  'version-newer-than-offered': [
    'warning',
    'initialize answers with a newer revision than was offered, which stops older clients.',
    'Answer with the offered revision where the server supports it.',
  ],
  'version-header-required': [
    'error',
    'initialize is refused without an MCP-Protocol-Version header, which clients send only after it.',
    'Do not demand the header on initialize.',
  ],
} as const satisfies Definitions;
