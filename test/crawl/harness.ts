import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { visitDue } from '../../src/hosts/node/jobs/crawler.ts';
import { syncRegistry } from '../../src/service/directory/registry-sync.ts';
import { startMcpServer } from '../support/mcp-server.ts';
import { crawlSettings, startRegistry } from '../support/registry.ts';
import { startSite } from '../support/site.ts';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

/** A site, an empty registry on its clock, and the steps of a crawl. */
export async function startCrawl(options = {}) {
  const site = await startSite(options);
  const { service, clock, request } = site;
  const registry = await startRegistry(clock);
  onTestFinished(() => registry.close());
  const settings = crawlSettings(registry);
  const sync = (more = {}) => syncRegistry(service, settings, more);

  /** Gives the outcome of each visit. */
  async function visit(changes = {}, node = service) {
    const outcomes = [];
    await visitDue(node, { ...settings, ...changes }, { hostsAtOnce: 8, onVisit: (outcome) => outcomes.push(outcome) });
    return outcomes;
  }

  return {
    ...site,
    registry,
    settings,
    sync,
    visit,
    async crawl(afterMs = 0) {
      clock.advance(afterMs);
      await sync();
      return visit();
    },
    directory: async (query = '') => (await request('GET', `/v1/directory?${query}`)).body.items,
    /** A mock MCP server that the registry lists. */
    async listed(name, serverSettings = {}) {
      const server = await mock(serverSettings);
      registry.publish(name, server.url);
      return server;
    },
  };
}

export async function mock(settings = {}) {
  const server = await startMcpServer(settings);
  onTestFinished(() => server.close());
  return server;
}

/** `intercept` holds each request for a moment; `peak` is the highest number that was in flight. */
export function flightCounter(holdMs = 5) {
  let inFlight = 0;
  const counter = {
    peak: 0,
    async intercept() {
      counter.peak = Math.max(counter.peak, ++inFlight);
      await sleep(holdMs);
      // On a busy machine the second request may come later than that.
      for (let waits = 0; counter.peak < 2 && waits < 100; waits++) await sleep(10);
      inFlight--;
    },
  };
  return counter;
}

/** Makes a mock want OAuth, with `issuer` (by default itself) as its authorization server. */
export function requireOAuth({ issuer, scopes = ['read'] } = {}) {
  return (call) => {
    if (call.path.startsWith('/.well-known/oauth-protected-resource')) {
      const resource = call.origin + call.path.slice('/.well-known/oauth-protected-resource'.length);
      return call.send(200, { resource, authorization_servers: [issuer ?? call.origin], scopes_supported: scopes });
    }
    if (call.path !== '/.well-known/oauth-authorization-server')
      return call.send(401, 'Unauthorized', { 'www-authenticate': 'Bearer', 'set-cookie': 'seen=1' });
    return call.send(200, {
      issuer: call.origin,
      authorization_endpoint: `${call.origin}/authorize`,
      token_endpoint: `${call.origin}/token`,
      registration_endpoint: `${call.origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    });
  };
}
