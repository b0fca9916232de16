import { getOrCreate } from '../../base/memo.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, type Term } from '../solver/terms.ts';
import { patternTerm } from './constraint.ts';
import type { SchemaNode } from './node.ts';
import { OTHER_NAMES, type Shape, type Variant } from './shape.ts';

/** How pydantic writes the tag of a union's branch: one allowed value, which is also the default. */
const isDefaultedTag = ({ values, notes }: SchemaNode): boolean => values?.length === 1 && 'default' in notes;

export function hasOptionalTags(nodes: SchemaNode[]): boolean {
  return nodes.some(({ oneOf }) => oneOf.length > 1) && nodes.some(isDefaultedTag);
}

/**
 * The values that use only the names that their schema declares. An object that declares no names may have any. The
 * exception is a tool's arguments: unless they are a map, no declared names means no parameters.
 * With `of any branch`, an object that leaves out its defaulted tag may also use the names of the other branches.
 */
export function declaredOnly(root: Shape, rootIsArguments: boolean, solver: Solver, names?: 'of any branch'): Term {
  const { terms } = solver;
  const nested = new Map<Shape, Term>();

  const containers = terms.kinds(KIND.array | KIND.object);

  const below = ({ direct: shape }: Shape): Term => {
    if (!shape.definition || !(shape.term.may & containers.may)) return terms.TRUE;
    return getOrCreate(nested, shape, () => terms.lazy(() => ofShape(shape, false)));
  };

  const ofArray = (variant: Variant): Term[] => {
    const { prefixLength } = variant;
    const prefix = Array.from({ length: prefixLength }, (_, index) =>
      terms.itemIfPresent(index, below(variant.at(index))),
    );
    return [...prefix, terms.everyItem(prefixLength, below(variant.at(prefixLength)))];
  };

  const ofObject = (variant: Variant, isArguments: boolean, branches: Variant[]): Term[] => {
    const own = [...variant.properties.keys()];
    const { patterns } = variant;
    const named = terms.among([...own, ...variant.allNodes.flatMap((node) => [...node.required])]);
    const others = terms.not(terms.or([named, ...patterns.map((source) => patternTerm(source, solver))]));
    const isFreeForm = own.length === 0 && (!isArguments || variant.isMap);
    const undeclared = terms.everyMember(others, isFreeForm ? below(variant.at(OTHER_NAMES)) : terms.FALSE);
    return [
      ...own.map((name) => terms.memberIfPresent(name, below(variant.at(name)))),
      ...patterns.map((source) =>
        terms.everyMember(terms.without(patternTerm(source, solver), named), below(variant.matching(source))),
      ),
      names ? terms.or([undeclared, untagged(variant, branches)]) : undeclared,
    ];
  };

  const untagged = (variant: Variant, branches: Variant[]): Term => {
    const tags = [...variant.properties.keys()].filter((name) => variant.at(name).nodes.some(isDefaultedTag));
    if (tags.length === 0) return terms.FALSE;
    const declared = branches.flatMap(({ properties }) => [...properties.keys()]);
    terms.budget.spend(declared.length / 8);
    const onlyDeclared = terms.everyMember(terms.not(terms.among(declared)), terms.FALSE);
    return terms.and([onlyDeclared, ...tags.map((name) => terms.not(terms.member(name)))]);
  };

  const ofShape = (shape: Shape, isArguments: boolean): Term => {
    const { variants } = shape;
    const choices = variants.map((variant) =>
      terms.and([
        variants.length > 1 ? variant.term : terms.TRUE,
        ...(variant.canBe(KIND.array) ? ofArray(variant) : []),
        ...(variant.canBe(KIND.object) ? ofObject(variant, isArguments, variants) : []),
      ]),
    );
    return terms.implies(containers, terms.or(choices));
  };

  return ofShape(root, rootIsArguments);
}
