import { withCallNames } from '../probe/calls/names.ts';
import type { Call } from '../probe/calls/schema.ts';
import { isDefaultName, MASK, type MonitorInput, type MonitorPatch } from './monitor-settings.ts';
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
const maskValues = (record: object): Record<string, string> =>
  Object.fromEntries(Object.keys(record).map((name) => [name, MASK]));
const maskPath = (url: string): string => `${URL.parse(url)?.origin}/${MASK}`;

/** The settings as their owner may read them. */
export function maskSettings(settings: MonitorSettings): MonitorSettings {
  const { url, headers, oauth, tls, calls, webhook_url } = settings;
  return {
    ...settings,
    url: maskQuery(url),
    headers: maskValues(headers),
    tls: tls?.key ? { ...tls, key: MASK } : tls,
    calls: calls.map((call) => (call.arguments ? { ...call, arguments: maskValues(call.arguments) } : call)),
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

/** The mask as a word of its own, as in `Bearer ***`. A password may hold three stars. */
const HOLDS_MASK = /(^|[\s=:])\*{3,}($|[\s;,&])/;

/** Gives the value to store for a secret: the one that was typed, or `stored` in place of the mask. */
type Unmask = <Value>(key: keyof MonitorInput, what: string, given: Value, stored: Value | undefined) => Value;

const retypeForOrigin = (key: keyof MonitorInput, what: string): SettingError =>
  new SettingError(key, `${what} is not sent to a new host or port unasked. Type it again, or remove it`);

function unmasker(isNewOrigin: boolean): Unmask {
  return (key, what, given, stored) => {
    if (given !== MASK) {
      // What a call sends is free text, such as Markdown.
      if (key === 'calls' || typeof given !== 'string' || !HOLDS_MASK.test(given)) return given;
      throw new SettingError(
        key,
        `${what} holds ${MASK}. Type its whole value, or ${MASK} alone to keep the stored one`,
      );
    }
    if (stored === undefined)
      throw new SettingError(key, `${what} has no stored value to keep. Type its value in place of ${MASK}`);
    if (isNewOrigin) throw retypeForOrigin(key, what);
    return stored;
  };
}

function unmaskHeaders(given: Record<string, string>, stored: Record<string, string>, unmask: Unmask) {
  const known = new Map(Object.entries(stored).map(([name, value]) => [name.toLowerCase(), value]));
  return Object.fromEntries(
    Object.entries(given).map(([name, value]) => [name, unmask('headers', name, value, known.get(name.toLowerCase()))]),
  );
}

/** A call is known by its name. One with no name or a new one is known by what it calls, if no other call does. */
function unmaskCalls(given: Call[], stored: Call[], unmask: Unmask): Call[] {
  const named = withCallNames(stored);
  return given.map((call) => {
    if (!call.arguments) return call;
    const alike = named.filter(({ tool, prompt }) => tool === call.tool && prompt === call.prompt);
    const before = alike.length === 1 ? alike[0] : alike.find(({ name }) => name === call.name);
    const known = new Map(Object.entries(before?.arguments ?? {}));
    const entries = Object.entries(call.arguments).map(([name, value]) => {
      const what = `the argument ${name} of ${call.name ?? call.tool ?? call.prompt}`;
      return [name, unmask('calls', what, value, known.get(name))];
    });
    return { ...call, arguments: Object.fromEntries(entries) };
  });
}

/** Puts the stored secrets in place of their masks, and refuses a mask that stands for nothing. */
export function withSecrets(input: MonitorInput, stored: Partial<MonitorInput>, isNewOrigin = false): MonitorInput {
  const { url, webhook_url, headers, oauth, tls, calls } = input;
  const unmask = unmasker(isNewOrigin);
  const secret =
    oauth?.client_secret && unmask('oauth', 'the secret', oauth.client_secret, stored.oauth?.client_secret);
  return {
    ...input,
    url: unmaskUrl('url', url, stored.url),
    ...(webhook_url && { webhook_url: unmaskUrl('webhook_url', webhook_url, stored.webhook_url) }),
    ...(headers && { headers: unmaskHeaders(headers, stored.headers ?? {}, unmask) }),
    ...(secret && { oauth: { ...oauth, client_secret: secret } }),
    ...(tls?.key && { tls: { ...tls, key: unmask('tls', 'the key', tls.key, stored.tls?.key) } }),
    ...(calls && { calls: unmaskCalls(calls, stored.calls ?? [], unmask) }),
  };
}

/** The first stored secret that a patch neither types again nor removes. */
function untouchedSecret(stored: MonitorInput, patch: MonitorPatch): SettingError | undefined {
  const secrets = {
    headers: Object.keys(stored.headers ?? {})[0],
    oauth: stored.oauth?.client_secret && 'the secret',
    tls: stored.tls?.key && 'the key',
    calls: stored.calls?.some((call) => Object.keys(call.arguments ?? {}).length > 0) && "a call's argument",
  };
  const key = (['headers', 'oauth', 'tls', 'calls'] as const).find((key) => secrets[key] && patch[key] === undefined);
  return key && retypeForOrigin(key, secrets[key] as string);
}

/**
 * The input after an update. A masked value keeps what is stored. A secret neither follows a monitor to another origin
 * nor is dropped on the way: its owner must type it again or remove it.
 */
export function applyPatch(stored: MonitorInput, patch: MonitorPatch): MonitorInput {
  const { origin, host } = new URL(stored.url);
  const isNewOrigin = (URL.parse(patch.url ?? stored.url)?.origin ?? origin) !== origin;
  const given = Object.entries(patch).filter(([, value]) => value !== undefined && value !== null);
  const typed = withSecrets({ url: stored.url, ...Object.fromEntries(given) }, stored, isNewOrigin);
  const untouched = isNewOrigin && untouchedSecret(stored, patch);
  if (untouched) throw untouched;
  const followsHost = isNewOrigin && stored.name !== undefined && isDefaultName(stored.name, host);
  const kept = Object.entries(stored).filter(
    ([key]) => patch[key as keyof MonitorInput] !== null && !(followsHost && key === 'name'),
  );
  return { ...Object.fromEntries(kept), ...typed };
}
