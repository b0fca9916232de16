import { escapeReferences } from '../../hosts/node/config/variables.ts';
import { looksLikeToken } from '../../probe/mask.ts';
import { type Reference, type Template, variableFor } from '../client-config/template.ts';

const PLAIN_HEADER = /^(user-agent|accept(-\w+)?|content-type|mcp-protocol-version|x-mcp-(toolsets|readonly))$/i;
const SCHEME = /^(bearer|basic|token)\s+/i;
const SECRET_PARAMETER = /auth|token|key|secret|pass|sig|jwt|code/i;
const PLAIN_VALUE = /^([a-z,_.-]{0,40}|\d{1,4})$/;

/** Rewrites the strings of client configs so that they hold no secret, and remembers what must be set instead. */
export class References {
  /** For each variable, what it should hold. */
  readonly needed = new Map<string, string>();

  /** `taken` are the variables that the configs use already. */
  constructor(private readonly taken: ReadonlySet<string>) {}

  /** Any header may be a credential, unless it is known not to be. */
  header(server: string, source: string, name: string, template: Template): string {
    const what = `the ${name} header of ${server} in ${source}`;
    const suffix = /^authorization$/i.test(name) ? 'token' : name.replace(/^x-/i, '');
    const parts = template.map((part, index) => {
      if (typeof part !== 'string') return this.kept(part, `${server}_${suffix}`, what, PLAIN_HEADER.test(name));
      const scheme = index === 0 ? (SCHEME.exec(part)?.[0] ?? '') : '';
      const rest = part.slice(scheme.length);
      const isGlue = template.length > 1 && /^\W*$|^[\w-]{1,12}[ =]$/.test(rest);
      if (isGlue || rest === '' || PLAIN_HEADER.test(name)) return escapeReferences(part);
      return scheme + this.fresh(`${server}_${suffix}`, scheme ? `what follows "${scheme.trim()}" in ${what}` : what);
    });
    return parts.join('');
  }

  url(server: string, source: string, template: Template): string {
    const what = `the URL of ${server} in ${source}`;
    const parts = template.map((part) => {
      if (typeof part === 'string') {
        return withoutUrlSecrets(part, (name, place) => this.fresh(`${server}_${name}`, `${place} in ${what}`));
      }
      const fallback = part.fallback ?? '';
      const isPlain = withoutUrlSecrets(fallback, () => '') === fallback && /^https?:|^\w{0,5}$/.test(fallback);
      return this.kept(part, `${server}_url`, `part of ${what}`, isPlain);
    });
    return parts.join('');
  }

  private kept(reference: Reference, stem: string, what: string, keepFallback: boolean): string {
    if (reference.kind === 'file') return this.fresh(stem, `the text of ${reference.name}`);
    const name = variableFor(reference).replace(/^\d/, '_$&');
    const { fallback } = reference;
    if (fallback !== undefined && (keepFallback || fallback === '')) return `\${${name}:-${fallback}}`;
    if (!this.needed.has(name)) this.needed.set(name, `as for ${what}`);
    return `\${${name}}`;
  }

  private fresh(stem: string, what: string): string {
    const base = stem.replace(/\W+/g, '_').replace(/^\d/, '_$&').toUpperCase();
    let name = base;
    for (let count = 2; this.needed.has(name) || this.taken.has(name); count++) name = `${base}_${count}`;
    this.needed.set(name, what);
    return `\${${name}}`;
  }
}

/** `text` is a URL, or a piece of one between variables. */
function withoutUrlSecrets(text: string, replace: (name: string, place: string) => string): string {
  const [, origin = '', path = '', query = ''] = /^(\w+:\/\/[^/?#]*)?([^?&#]*)([^#]*)/.exec(text) ?? [];
  const safeOrigin = origin.replace(/(?<=\/\/).*(?=@)/, () => replace('login', 'the user and password'));
  const safePath = path.replace(/[^/]+/g, (segment) =>
    looksLikeToken(segment) ? replace('path_token', 'the token in the path') : escapeReferences(segment),
  );
  const safeQuery = query.replace(
    /(?<=[?&])(?:([^=&]*)=)?([^&]+)/g,
    (pair, name: string | undefined, value: string) => {
      const isPlain = !SECRET_PARAMETER.test(name ?? '') && PLAIN_VALUE.test(value) && !looksLikeToken(value);
      if (isPlain || (name === undefined && value.endsWith('='))) return pair;
      return name === undefined ? replace('query', 'the query') : `${name}=${replace(name, `the value of ${name}`)}`;
    },
  );
  return safeOrigin + safePath + safeQuery;
}
