// Resources are often data, such as files, rows or tickets. Data comes and goes, so it is not compared.
import { isObject } from '../base/json.ts';
import type { Resource, ResourceTemplate } from './snapshot.ts';

/** A list of resources that is longer than this is only counted. */
export const MAX_COMPARED_RESOURCES = 100;

/** These bound the work of matching. A resource that they keep from being matched is compared. */
const MAX_MATCHED_URI_LENGTH = 1024;
const MAX_MATCHED_TEMPLATES = 250;

const EXPRESSION = /\{[^{}]*\}/;
/**
 * An expression whose value may hold slashes. RFC 6570 allows that only with an operator, but the specification's own
 * example is `file:///{path}`, so a variable that is named like a path counts too.
 */
const SPANS_SLASHES = /\{(?:[+#/]|[^{}]{0,100}(?:\*|path|file|filename|ur[il])\})/i;

const countSlashes = (text: string): number => text.split('/').length - 1;

/** Tests a URI against an RFC 6570 template: the text around the expressions must be there, in order. */
function matcherFor(uriTemplate: string): (uri: string, slashes: number) => boolean {
  const literals = uriTemplate.split(EXPRESSION);
  const ownSlashes = SPANS_SLASHES.test(uriTemplate) ? undefined : countSlashes(literals.join(''));
  const [first = '', last, middle] = [literals[0], literals.slice(1).at(-1), literals.slice(1, -1).filter(Boolean)];
  return (uri, slashes) => {
    if (last === undefined || (ownSlashes ?? slashes) !== slashes || !uri.startsWith(first)) return false;
    let end = first.length;
    for (const literal of middle) {
      const start = uri.indexOf(literal, end);
      if (start < 0) return false;
      end = start + literal.length;
    }
    return uri.slice(end).endsWith(last);
  };
}

/** A resource without the fields that describe its content, and change whenever that does. */
function withoutContentFields({ size: _size, annotations, ...resource }: Resource): Resource {
  if (!isObject(annotations)) return (annotations === undefined ? resource : { ...resource, annotations }) as Resource;
  const { lastModified: _lastModified, ...rest } = annotations;
  return (Object.keys(rest).length > 0 ? { ...resource, annotations: rest } : resource) as Resource;
}

/** The resources that match none of the templates, or undefined for a list that is too long to compare. */
export function comparedResources(
  resources: readonly Resource[] | undefined,
  templates: readonly ResourceTemplate[] = [],
): Resource[] | undefined {
  if (!resources || resources.length > MAX_COMPARED_RESOURCES) return undefined;
  const distinct = new Set(resources.length > 0 ? templates.map(({ uriTemplate }) => uriTemplate) : []);
  const matchers = [...distinct].sort().slice(0, MAX_MATCHED_TEMPLATES).map(matcherFor);
  const isData = ({ uri }: Resource): boolean => {
    if (uri.length > MAX_MATCHED_URI_LENGTH) return false;
    const slashes = countSlashes(uri);
    return matchers.some((matches) => matches(uri, slashes));
  };
  return resources.filter((resource) => !isData(resource)).map(withoutContentFields);
}
