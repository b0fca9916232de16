import { escapeReferences } from '../../hosts/node/config/variables.ts';
import { looksLikeToken } from '../../probe/redaction/redact.ts';
import { type Reference, type Template, variableFor } from '../client-config/template.ts';

const PLAIN_HEADER = /^(user-agent|accept(-\w+)?|content-type|mcp-protocol-version|x-mcp-(toolsets|readonly))$/i;
const SCHEME = /^(bearer|basic|token)\s+/i;
const SECRET_PARAMETER = /auth|token|key|secret|pass|sig|jwt|code/i;
const PLAIN_VALUE = /^([a-z,_.-]{0,40}|\d{1,4})$/;

/** Replaces the secrets in client configs with `${VAR}` references, and records the variables to be set. */
export class References {
  /** For each variable, a description of the value that it should hold. */
  readonly needed = new Map<string, string>();

  /** `taken` are the variables that the configs use already. */
  constructor(private readonly taken: ReadonlySet<string>) {}

  /** Any header may be a credential, unless it is known not to be. */
  header(server: string, source: string, name: string, template: Template): string {
    const description = `the ${name} header of ${server} in ${source}`;
    const suffix = /^authorization$/i.test(name) ? 'token' : name.replace(/^x-/i, '');
    const parts = template.map((part, index) => {
      if (typeof part !== 'string')
        return this.keepVariable(part, `${server}_${suffix}`, description, PLAIN_HEADER.test(name));
      const scheme = index === 0 ? (SCHEME.exec(part)?.[0] ?? '') : '';
      const rest = part.slice(scheme.length);
      const isSeparator = template.length > 1 && /^\W*$|^[\w-]{1,12}[ =]$/.test(rest);
      if (isSeparator || rest === '' || PLAIN_HEADER.test(name)) return escapeReferences(part);
      const contents = scheme ? `what follows "${scheme.trim()}" in ${description}` : description;
      return scheme + this.newVariable(`${server}_${suffix}`, contents);
    });
    return parts.join('');
  }

  url(server: string, source: string, template: Template): string {
    const description = `the URL of ${server} in ${source}`;
    const parts = template.map((part) => {
      if (typeof part === 'string') {
        return withoutUrlSecrets(part, (name, location) =>
          this.newVariable(`${server}_${name}`, `${location} in ${description}`),
        );
      }
      const fallback = part.fallback ?? '';
      const isPlain = withoutUrlSecrets(fallback, () => '') === fallback && /^https?:|^\w{0,5}$/.test(fallback);
      return this.keepVariable(part, `${server}_url`, `part of ${description}`, isPlain);
    });
    return parts.join('');
  }

  private keepVariable(reference: Reference, baseName: string, description: string, keepFallback: boolean): string {
    if (reference.kind === 'file') return `\${file:${reference.name}}`;
    if (reference.kind === 'placeholder')
      return this.newVariable(baseName, `in place of the placeholder in ${description}`);
    const name = variableFor(reference).replace(/^\d/, '_$&');
    const { fallback } = reference;
    if (fallback !== undefined && (keepFallback || fallback === '')) return `\${${name}:-${fallback}}`;
    if (!this.needed.has(name)) this.needed.set(name, `as for ${description}`);
    return `\${${name}}`;
  }

  private newVariable(baseName: string, description: string): string {
    const base = baseName.replace(/\W+/g, '_').replace(/^\d/, '_$&').toUpperCase();
    let name = base;
    for (let count = 2; this.needed.has(name) || this.taken.has(name); count++) name = `${base}_${count}`;
    this.needed.set(name, description);
    return `\${${name}}`;
  }
}

/** `text` is a URL, or a piece of one between variables. */
function withoutUrlSecrets(text: string, replace: (name: string, location: string) => string): string {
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
