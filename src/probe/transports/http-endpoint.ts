import { byteBudget, type Exchange } from '../../net/exchange.ts';
import { type ClientRequest, droppedError, type HttpClient, type Redirect } from '../../net/http-client.ts';
import { USER_AGENT } from '../../net/identity.ts';
import type { HeaderMap } from '../../net/network.ts';
import { displayUrl } from '../endpoint.ts';
import { Failure } from '../failure.ts';
import { label } from '../findings/catalogue.ts';
import type { ProbeTarget } from '../observation.ts';
import type { ProbeState } from '../probe-state.ts';

const LOGIN_PATH = /\/(log[-_]?in|sign[-_]?in|sso|saml2?|authorize|oauth2\/(start|authorization))([/.]|$)/i;
const LOGIN_HOST = /^(login|signin|sso|accounts)\./;
const LOGIN_PARAMETERS = ['response_type', 'SAMLRequest'];

export function leadsToLogin({ status, to }: Redirect): boolean {
  if (status === 301 || status === 308 || /\/(mcp|sse)\/?$/.test(to.pathname)) return false;
  if (LOGIN_PARAMETERS.some((name) => to.searchParams.has(name))) return true;
  return LOGIN_PATH.test(to.pathname) || LOGIN_HOST.test(to.hostname) || /^\/auth\/?$/.test(to.pathname);
}

interface Outgoing extends Pick<ClientRequest, 'method' | 'headers' | 'body' | 'occupancy' | 'once'> {
  /** In place of the endpoint. */
  url?: URL;
  anonymous?: boolean;
}

/** Sends the HTTP requests of one check, with its credentials and byte budget, and reports the redirects they meet. */
export class HttpEndpoint {
  readonly hasCredentials: boolean;
  readonly userAgent: string;
  /** Where the redirects ended. Later requests go straight there. */
  url: URL;
  /** Where HTTP+SSE posts its messages. */
  messageUrl: URL | null = null;
  protected isClosing = false;
  private readonly secret: NonNullable<ClientRequest['secret']>;

  constructor(
    readonly state: ProbeState,
    readonly client: HttpClient,
    private readonly target: ProbeTarget,
    url: URL,
    headers: HeaderMap,
  ) {
    this.url = url;
    this.secret = { origin: url.origin, headers };
    this.hasCredentials = Object.keys(headers).length > 0;
    this.userAgent = target.userAgent ?? USER_AGENT;
  }

  isHostAtLimit(): boolean {
    return !this.client.hasFreeSlot(this.url);
  }

  hasLeftOrigin(): boolean {
    return (this.state.transport === 'sse' ? this.messageUrl : this.url)?.origin !== this.secret.origin;
  }

  async send({ url, method, headers, body, occupancy, once, anonymous }: Outgoing): Promise<Exchange> {
    // Work that the check stopped waiting for must not open a session that nobody would close.
    if (this.isClosing && method !== 'DELETE') throw droppedError();
    headers['user-agent'] = this.userAgent;
    const reply = await this.client.send({
      url: url ?? this.url,
      method,
      headers,
      body,
      occupancy,
      once,
      secret: anonymous ? undefined : this.secret,
      budget: method === 'DELETE' ? byteBudget(64 * 1024, 'for this reply') : this.state.budget,
      follow: once ? undefined : (redirect) => this.follow(redirect, method),
    });
    if (!url && method === 'POST') this.url = reply.url;
    return reply;
  }

  private follow(redirect: Redirect, method: string): boolean {
    const { state } = this;
    const { status, from, to } = redirect;
    if (leadsToLogin(redirect)) {
      throw new Failure('auth_required', 'The URL redirects to a login page.', {
        status: 'auth_required',
        finding: 'login-redirect',
      });
    }
    // The address guard, which prevents SSRF, refuses other schemes before anything is sent.
    if (!to.protocol.startsWith('http')) return true;
    const shown = label(displayUrl(to), 300);
    if (from.protocol === 'https:' && to.protocol === 'http:') {
      state.addFinding('redirect-downgrade', `Try ${shown.replace('http:', 'https:')}`);
      return true;
    }
    if (this.target.followRedirects === false) {
      throw new Failure('redirect', `The URL redirects (HTTP ${status}); use ${shown}`);
    }
    if (state.evidence.redirects.length < 20)
      state.evidence.redirects.push({ status, from: displayUrl(from), to: displayUrl(to) });
    state.findings.delete('redirect');
    state.addFinding('redirect', `It leads to ${shown}`);
    if (to.origin !== this.secret.origin) state.addFinding('redirect-cross-origin');
    if (method === 'POST' && status < 307) state.addFinding('redirect-changes-method');
    return true;
  }
}
