import { type AST, RegExpParser, RegExpSyntaxError, visitRegExpAST } from '@eslint-community/regexpp';

/** Flags, possessive repeats, quoting and classes as Go, Python, Java and .NET write them. */
const FOREIGN_SYNTAX = /\(\?(?![is]+:)[a-zA-Z>#'-]|[*+?}]\+|\\[pPQ]|\[:\^?[a-z]+:\]/;

/** Syntax of other engines that has an exact equivalent in JavaScript. */
const TRANSLATIONS: Record<string, string> = {
  '(?P<': '(?<',
  '\\A': '^',
  '\\z': '$',
  '\\Z': '$',
  '[:alpha:]': 'a-zA-Z',
  '[:alnum:]': 'a-zA-Z0-9',
  '[:ascii:]': '\\x00-\\x7f',
  '[:blank:]': ' \\t',
  '[:cntrl:]': '\\x00-\\x1f\\x7f',
  '[:digit:]': '0-9',
  '[:graph:]': '!-~',
  '[:lower:]': 'a-z',
  '[:print:]': ' -~',
  '[:punct:]': '!-/:-@\\[-`{-~',
  '[:space:]': ' \\t-\\r',
  '[:upper:]': 'A-Z',
  '[:word:]': '\\w',
  '[:xdigit:]': '0-9a-fA-F',
};

function translatePart(part: string): string {
  if (/^\\[pP][A-Z]$/.test(part)) return `${part.slice(0, 2)}{${part[2]}}`;
  if (part === '\\x{') return '\\u{';
  // Other engines let any punctuation be escaped.
  if (/^\\[ -/:-@_`~]$/.test(part)) return `\\x${part.charCodeAt(1).toString(16)}`;
  return TRANSLATIONS[part] ?? part;
}

function toJavaScriptSyntax(source: string): string {
  return source
    .replace(/\\[pP][A-Z]|\\x\{|\\.|\(\?P<|\[(?:\\.|\[:[a-z]+:\]|[^\]\\])*\]?/gs, (part) =>
      part.startsWith('[')
        ? part.replace(/\\[pP][A-Z]|\\x\{|\\.|(?!^)\[:[a-z]+:\]/gs, translatePart)
        : translatePart(part),
    )
    .replace(/(?<=\\[pP]\{)(?:Is)?(\w{3,20})(?=\})/g, (_, name) =>
      parse(`\\p{${name}}`, true) ? name : `Script=${name}`,
    )
    .replace(/^(\^?)\(\?([is]+)\)(.*)$/s, '(?$2:$1$3)');
}

function parse(source: string, unicode: boolean): AST.Pattern | undefined {
  try {
    return new RegExpParser().parsePattern(source, 0, source.length, { unicode });
  } catch (error) {
    if (error instanceof RegExpSyntaxError) return undefined;
    throw error;
  }
}

function* enclosing({ parent }: AST.Node): Generator<AST.Node> {
  for (let outer = parent; outer; outer = outer.parent) yield outer;
}

/** Whether a group around the node turns the flag on, as `(?i:…)` does. */
export function hasFlag(node: AST.Node, flag: 'ignoreCase' | 'dotAll' | 'multiline'): boolean {
  for (const outer of enclosing(node)) {
    const { add, remove } = (outer.type === 'Group' && outer.modifiers) || {};
    if (add?.[flag] || remove?.[flag]) return add?.[flag] === true;
  }
  return false;
}

function isLookbehind(node: AST.Node): boolean {
  return node.type === 'Assertion' && node.kind === 'lookbehind';
}

function isSupported(pattern: AST.Pattern): boolean {
  let supported = true;
  visitRegExpAST(pattern, {
    onBackreferenceEnter: () => {
      supported = false;
    },
    onAssertionEnter: (assertion) => {
      // A lookbehind is evaluated on the text read so far, so an assertion inside it cannot look at later text.
      const looksBothWays = assertion.kind !== 'start' && [...enclosing(assertion)].some(isLookbehind);
      if (looksBothWays || hasFlag(assertion, 'multiline')) supported = false;
    },
  });
  return supported;
}

/** An `unsupported` pattern is one that some engine runs, but whose meaning is unknown here. */
export function parsePattern(source: string): AST.Pattern | 'unsupported' | 'invalid' {
  const translated = toJavaScriptSyntax(source);
  const strict = parse(source, true) ?? parse(translated, true);
  if (!strict && FOREIGN_SYNTAX.test(translated)) return 'unsupported';
  // A lone brace or bracket is common, and only the older syntax allows it.
  const pattern = strict ?? parse(translated, false);
  if (!pattern) return 'invalid';
  return isSupported(pattern) ? pattern : 'unsupported';
}
