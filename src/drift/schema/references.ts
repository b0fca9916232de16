import { isObject, type Json, type JsonObject, member, pointerTo, unescapeStep } from '../../base/json.ts';
import { getOrCreate } from '../../base/memo.ts';
import { type Budget, Undecided } from '../logic/budget.ts';
import { DATA, KEYED_BY_NAME } from './keywords.ts';

/** A value in a schema document, with the URI that references inside it are relative to. */
export interface Site {
  value: Json;
  path: string;
  base: string;
}

const MAX_URI_LENGTH = 2048;
const DOCUMENT = 'schema://document/';

function absolute(reference: string, base: string): string {
  if (reference.startsWith('#')) return base + reference;
  return URL.canParse(reference, base) ? new URL(reference, base).href : reference;
}

function splitAtFragment(uri: string): [string, string] {
  const at = uri.indexOf('#');
  return at < 0 ? [uri, ''] : [uri.slice(0, at), uri.slice(at + 1)];
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}

function siteOf(value: Json, path: string, outerBase: string): Site {
  const id = member(value, '$id');
  if (typeof id === 'string' && id.length + outerBase.length > MAX_URI_LENGTH)
    throw new Undecided('an $id is too long');
  return { value, path, base: typeof id === 'string' ? splitAtFragment(absolute(id, outerBase))[0] : outerBase };
}

export function childSite(parent: Site, step: string | number): Site {
  return siteOf((parent.value as JsonObject)[step] as Json, pointerTo(parent.path, step), parent.base);
}

/** Resolves references within one document. Nothing is ever fetched. */
export class References {
  readonly root: Site;
  private readonly budget: Budget;
  private readonly resolved = new Map<string, Site | 'missing' | 'remote'>();
  private readonly dynamicAnchors = new Map<Json, number>();
  private identified: Map<string, Site> | undefined;

  constructor(schema: Json, path: string, budget: Budget) {
    this.root = siteOf(schema, path, DOCUMENT);
    this.budget = budget;
  }

  resolve(keyword: string, reference: string, from: Site): Site | 'missing' | 'remote' {
    const uri = absolute(reference, from.base);
    this.budget.spend(1 + uri.length / 32);
    const [resource, fragment] = splitAtFragment(uri);
    if (keyword !== '$ref') this.assertStatic(keyword === '$recursiveRef' || fragment);
    return getOrCreate(this.resolved, uri, () => {
      const document = resource === this.root.base ? this.root : this.index().get(resource);
      if (!document) return 'remote';
      const pointer = decoded(fragment);
      if (pointer !== '' && !pointer.startsWith('/')) return this.index().get(`${resource}#${pointer}`) ?? 'missing';
      return follow(document, pointer);
    });
  }

  /** With one anchor of its name, a dynamic reference is an ordinary one. */
  private assertStatic(anchor: Json): void {
    this.index();
    if ((this.dynamicAnchors.get(anchor) ?? 0) > 1) throw new Undecided('it overrides a dynamic reference');
  }

  private index(): Map<string, Site> {
    if (this.identified) return this.identified;
    const identified = new Map<string, Site>();
    const visit = (site: Site, keyedByName: boolean): void => {
      if (typeof site.value !== 'object' || site.value === null) return;
      this.budget.spend();
      if (!keyedByName && isObject(site.value)) this.identify(site, site.value, identified);
      for (const key of Object.keys(site.value)) {
        if (keyedByName || !DATA.has(key)) visit(childSite(site, key), !keyedByName && KEYED_BY_NAME.has(key));
      }
    };
    visit(this.root, false);
    this.identified = identified;
    return identified;
  }

  private identify(site: Site, schema: JsonObject, identified: Map<string, Site>): void {
    const { $id, $anchor, $dynamicAnchor, $recursiveAnchor } = schema;
    const idFragment = typeof $id === 'string' ? splitAtFragment($id)[1] : undefined;
    if (idFragment === '') identified.set(site.base, site);
    for (const anchor of [idFragment, $anchor, $dynamicAnchor]) {
      if (anchor && typeof anchor === 'string') identified.set(`${site.base}#${anchor}`, site);
    }
    const dynamic = $dynamicAnchor ?? $recursiveAnchor;
    if (dynamic) this.dynamicAnchors.set(dynamic, (this.dynamicAnchors.get(dynamic) ?? 0) + 1);
  }
}

function follow(document: Site, pointer: string): Site | 'missing' {
  let site = document;
  for (const token of pointer.split('/').slice(1)) {
    const step = unescapeStep(token);
    if (typeof site.value !== 'object' || site.value === null || !Object.hasOwn(site.value, step)) return 'missing';
    site = childSite(site, step);
  }
  return site;
}
