import { type AST, RegExpParser, RegExpSyntaxError, visitRegExpAST } from '@eslint-community/regexpp';

/** Flags, possessive repeats, anchors and classes as Go, Python, Java and .NET write them. */
const FOREIGN_SYNTAX = /\(\?[a-zA-Z>#'-]|[*+?}]\+|\\[AZzpPQ]|\[:[a-z]+:\]/;

/** The foreign spellings that mean just what one of ours does. */
const RESPELLINGS: Record<string, string> = { '(?P<': '(?<', '\\A': '^', '\\z': '$' };

function respelled(source: string): string {
  return source.replace(/\\.|\[(?:\\.|[^\]\\])*\]?|\(\?P</gs, (part) => RESPELLINGS[part] ?? part);
}

function parse(source: string, unicode: boolean): AST.Pattern | undefined {
  try {
    return new RegExpParser().parsePattern(source, 0, source.length, { unicode });
  } catch (error) {
    if (error instanceof RegExpSyntaxError) return undefined;
    throw error;
  }
}

function isSupported(pattern: AST.Pattern): boolean {
  let supported = true;
  const refuse = (): void => {
    supported = false;
  };
  visitRegExpAST(pattern, {
    onBackreferenceEnter: refuse,
    onModifiersEnter: refuse,
    onAssertionEnter: ({ kind }) => kind === 'lookbehind' && refuse(),
  });
  return supported;
}

/** An `unsupported` pattern is one that some engine runs, but whose meaning is unknown here. */
export function parsePattern(source: string): AST.Pattern | 'unsupported' | 'invalid' {
  const strict = parse(source, true) ?? parse(respelled(source), true);
  if (!strict && FOREIGN_SYNTAX.test(source)) return 'unsupported';
  // Needless escapes such as `\_` are common, and only the older syntax allows them.
  const pattern = strict ?? parse(source, false);
  if (!pattern) return 'invalid';
  return isSupported(pattern) ? pattern : 'unsupported';
}
