type NameOf<Param extends string> = Param extends `${infer Name}{${string}` ? Name : Param;

/** The parameters of a path such as `/monitors/:id`. */
export type ParamNames<Path extends string> = Path extends `${string}:${infer Rest}`
  ? Rest extends `${infer Name}/${infer Tail}`
    ? NameOf<Name> | ParamNames<Tail>
    : NameOf<Rest>
  : never;
