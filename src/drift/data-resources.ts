// Resources are often data, such as files, rows or tickets. Data comes and goes, so it is not compared.
import { matchesGlob } from '../base/glob.ts';
import { isObject } from '../base/json.ts';
import type { Resource, ResourceTemplate } from './snapshot.ts';

/** A list of resources that is longer than this is only counted. */
export const MAX_COMPARED_RESOURCES = 100;

/**
 * An RFC 6570 template as a glob. Any expression may span slashes: servers list `file:///a/b.txt` under
 * `file:///{path}`, although the RFC would have the slash escaped.
 */
const asGlob = ({ uriTemplate }: ResourceTemplate): string => uriTemplate.replace(/\{[^{}]*\}/g, '*');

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
  const globs = templates.map(asGlob).filter((glob) => glob.includes('*'));
  return resources.filter(({ uri }) => !globs.some((glob) => matchesGlob(glob, uri))).map(withoutContentFields);
}
