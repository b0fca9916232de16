import type { CheckResult } from '../result.ts';
import { credentialsAmong, withAndWithoutScheme } from './credentials.ts';
import { looksLikeToken, redactedUrl, redactSecrets } from './redact.ts';

/** The parts of a target that may hold secrets. */
interface Target {
  server: URL | { env?: Readonly<Record<string, string>> };
  options: { headers?: Readonly<Record<string, string>> };
  /** Values that came from a config file's variables. */
  secrets?: readonly string[];
}

/** Keeps one target's secrets out of the output and the lock file, even where its server echoes them. */
export class Redactor {
  private readonly maybeSecret: string[];
  /** The values that are certainly credentials. */
  private readonly credentials: string[];

  constructor(private readonly target: Target) {
    const { server, options, secrets = [] } = target;
    const isRemote = server instanceof URL;
    const named = isRemote
      ? [...Object.entries(options.headers ?? {}), ...server.searchParams]
      : Object.entries(server.env ?? {});
    const inPath = isRemote ? server.pathname.split('/').filter(looksLikeToken) : [];
    // A server echoes the query as it was sent: not decoded, and with its short values and bare words.
    const query = isRemote ? [server.search.slice(1), ...server.search.slice(1).split('&')] : [];
    // A variable may hold the host, which messages have to name.
    const isHost = (value: string): boolean => isRemote && server.origin.includes(value);
    this.maybeSecret = [
      ...secrets,
      ...named.flatMap(([, value]) => withAndWithoutScheme(value)),
      ...inPath,
      ...query,
    ].filter((value) => !isHost(value));
    this.credentials = credentialsAmong(named);
  }

  text(text: string): string {
    return redactSecrets(text, this.maybeSecret);
  }

  result(checked: CheckResult): CheckResult {
    const { server, secrets } = this.target;
    const result = this.withoutCredentials(checked);
    const { endpoint, error, findings, calls } = result;
    return {
      ...result,
      // Its user did not type a config's URL, and may not know that it holds a token.
      endpoint: server instanceof URL && secrets ? redactedUrl(server, secrets) : endpoint,
      error: error && {
        ...error,
        message: this.text(error.message),
        ...(error.detail && { detail: this.text(error.detail) }),
      },
      ...(calls && { calls: calls.map((call) => ({ ...call, message: call.message && this.text(call.message) })) }),
      findings: findings.map((finding) => ({ ...finding, message: this.text(finding.message) })),
    };
  }

  /**
   * The probe has already redacted response bodies. This also covers response headers, and credentials of digits alone.
   */
  private withoutCredentials(result: CheckResult): CheckResult {
    if (this.credentials.length === 0) return result;
    const json = JSON.stringify(result);
    if (redactSecrets(json, this.credentials) === json) return result;
    return JSON.parse(json, (_, value) => (typeof value === 'string' ? redactSecrets(value, this.credentials) : value));
  }
}
