import { MASK, type MonitorInput, type MonitorPatch } from './monitor-settings.ts';
import { type MonitorSettings, SettingError } from './resolve-settings.ts';

const PLAIN_HEADER = /^(user-agent|host|origin|accept(-\w+)?|mcp-protocol-version)$/i;
const CREDENTIAL_PARAMETER = /auth|token|key|secret|pass|sig|jwt|code/i;

/** Whether an authorization challenge could mean that something we send has expired. */
export function sendsCredential({ url, headers, oauth }: MonitorSettings): boolean {
  if (oauth || Object.keys(headers).some((name) => !PLAIN_HEADER.test(name))) return true;
  return url.includes('?') && [...new URL(url).searchParams.keys()].some((name) => CREDENTIAL_PARAMETER.test(name));
}

/** Cuts each URL in a message down to its origin, since paths carry tokens. */
export function withoutPaths(message: string): string {
  return message.replace(/(https?:\/\/[^\s/?#]+)[/?#]\S*/gi, '$1/…');
}

const maskQuery = (url: string): string => url.replace(/\?.*/s, `?${MASK}`);
const maskPath = (url: string): string => `${URL.parse(url)?.origin}/${MASK}`;

/** The settings as their owner may read them. */
export function maskSettings(settings: MonitorSettings): MonitorSettings {
  const { url, headers, oauth, webhook_url } = settings;
  return {
    ...settings,
    url: maskQuery(url),
    headers: Object.fromEntries(Object.keys(headers).map((name) => [name, MASK])),
    oauth: oauth?.client_secret ? { ...oauth, client_secret: MASK } : oauth,
    webhook_url: webhook_url && maskPath(webhook_url),
  };
}

function unmaskUrl(key: 'url' | 'webhook_url', given: string, stored: string | undefined): string {
  if (!given.endsWith(`${key === 'url' ? '?' : '/'}${MASK}`)) return given;
  const mask = key === 'url' ? maskQuery : maskPath;
  const href = stored && URL.parse(stored)?.href;
  if (href && given === mask(href)) return stored;
  throw new SettingError(key, `${MASK} stands for the hidden part of the stored URL; give a new URL whole`);
}

/**
 * The input after an update. A masked value keeps what is stored, and credentials do not follow a monitor to another
 * origin.
 */
export function applyPatch(stored: MonitorInput, patch: MonitorPatch): MonitorInput {
  const url = unmaskUrl('url', patch.url ?? stored.url, stored.url);
  const sameOrigin = URL.parse(url)?.origin === new URL(stored.url).origin;
  const kept = sameOrigin ? stored : { ...stored, headers: undefined, oauth: undefined };
  const given = Object.entries(patch).filter(([, value]) => value !== undefined);
  const merged = Object.entries({ ...kept, ...Object.fromEntries(given), url });
  const input = Object.fromEntries(merged.filter(([, value]) => value !== null && value !== undefined)) as MonitorInput;

  if (patch.headers) {
    const known = new Map(Object.entries(kept.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
    input.headers = Object.fromEntries(
      Object.entries(patch.headers).flatMap(([name, value]) => {
        const unmasked = value === MASK ? known.get(name.toLowerCase()) : value;
        if (unmasked === undefined && sameOrigin)
          throw new SettingError('headers', `${name} has no stored value to keep`);
        return unmasked === undefined ? [] : [[name, unmasked]];
      }),
    );
  }
  if (patch.oauth?.client_secret === MASK) {
    input.oauth = kept.oauth && { ...patch.oauth, client_secret: kept.oauth.client_secret };
  }
  if (patch.webhook_url) input.webhook_url = unmaskUrl('webhook_url', patch.webhook_url, stored.webhook_url);
  return input;
}
