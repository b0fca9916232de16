import type { html } from 'hono/html';

// Hono's `html` template escapes its values in a way that XML reads too.

export type Markup = ReturnType<typeof html>;

const NOT_IN_XML = /[^\t\n\r\x20-\u{d7ff}\u{e000}-\u{fffd}\u{10000}-\u{10ffff}]/gu;

export function xmlResponse(type: string, markup: Markup): Response {
  const text = `<?xml version="1.0" encoding="utf-8"?>\n${markup}\n`.replace(NOT_IN_XML, '\ufffd');
  return new Response(text, {
    headers: {
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': "default-src 'none'",
      'x-content-type-options': 'nosniff',
    },
  });
}
