import { createSite } from '../../src/hosts/site.ts';
import { startService } from './service.ts';

/** As `startService`, with the pages. `visitor()` is a browser without script: it keeps cookies and sends forms. */
export async function startSite(options = {}) {
  const started = await startService(options);
  const site = createSite(started.service, { rateLimit: 0, ...options.app });

  function visitor(peer = '203.0.113.7') {
    const cookies = new Map();
    let csrf = '';

    /** Gives `{ status, headers, location, html }`, and follows no redirect. */
    async function send(path, init = {}) {
      const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
      const headers = { accept: 'text/html', cookie, ...init.headers };
      const response = await site.request(path, { ...init, headers }, { peer });
      for (const line of response.headers.getSetCookie()) cookies.set(...line.split(';')[0].split('='));
      const html = await response.text();
      csrf = /name="csrf" value="([^"]+)"/.exec(html)?.[1] ?? csrf;
      return { status: response.status, headers: response.headers, location: response.headers.get('location'), html };
    }

    /** A field whose value is a list is sent once for each item. */
    function post(path, fields = {}, headers = {}) {
      const pairs = Object.entries({ csrf, ...fields }).flatMap(([name, value]) =>
        [value].flat().map((item) => [name, item]),
      );
      return send(path, { method: 'POST', body: new URLSearchParams(pairs), headers });
    }

    return { cookies, post, get: (path, headers) => send(path, { headers }) };
  }

  /** A new tenant, as `signUp` gives it, with `get` and `post` of a visitor who is logged in. */
  async function signIn(settings) {
    const account = await started.signUp(settings);
    const browser = visitor();
    await browser.post('/sign-in', { key: account.key });
    // Any page has the token for forms.
    await browser.get('/api');
    return { ...account, ...browser };
  }

  return { ...started, site, visitor, signIn };
}
