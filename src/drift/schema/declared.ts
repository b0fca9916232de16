import { getOrCreate } from '../../base/memo.ts';
import type { Solver } from '../solver/solver.ts';
import { KIND, type Term } from '../solver/terms.ts';
import { patternTerm } from './constraint.ts';
import { OTHER_NAMES, type Shape, type Variant } from './shape.ts';

/**
 * The values that use only the names that their schema declares. An object that declares no names may have any. The
 * exception is a tool's arguments: unless they are a map, no declared names means no parameters.
 */
export function declaredOnly(root: Shape, rootIsArguments: boolean, solver: Solver): Term {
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

  const ofObject = (variant: Variant, isArguments: boolean): Term[] => {
    const names = [...variant.properties.keys()];
    const { patterns } = variant;
    const named = terms.among([...names, ...variant.allNodes.flatMap((node) => [...node.required])]);
    const others = terms.not(terms.or([named, ...patterns.map((source) => patternTerm(source, solver))]));
    const isFreeForm = names.length === 0 && (!isArguments || variant.isMap);
    return [
      ...names.map((name) => terms.memberIfPresent(name, below(variant.at(name)))),
      ...patterns.map((source) =>
        terms.everyMember(terms.without(patternTerm(source, solver), named), below(variant.matching(source))),
      ),
      terms.everyMember(others, isFreeForm ? below(variant.at(OTHER_NAMES)) : terms.FALSE),
    ];
  };

  const ofShape = (shape: Shape, isArguments: boolean): Term => {
    const { variants } = shape;
    const choices = variants.map((variant) =>
      terms.and([
        variants.length > 1 ? variant.term : terms.TRUE,
        ...(variant.canBe(KIND.array) ? ofArray(variant) : []),
        ...(variant.canBe(KIND.object) ? ofObject(variant, isArguments) : []),
      ]),
    );
    return terms.implies(containers, terms.or(choices));
  };

  return ofShape(root, rootIsArguments);
}
