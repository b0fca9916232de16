import {
  type Alias,
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  visit,
} from 'yaml';
import { InputError } from '../../../base/errors.ts';
import { isObject, type JsonObject } from '../../../base/json.ts';
import type { Steps } from '../../../base/steps.ts';

export type Path = readonly PropertyKey[];

/** A mistake in the file. The message never quotes a value that may be secret. */
export interface Problem {
  path: Path;
  message: string;
}

type AliasTargets = Map<Alias, Node | undefined>;

const MAX_CHARACTERS = 16 * 2 ** 20;
const MAX_DEPTH = 100;
const MAX_PROBLEMS_SHOWN = 20;
const NO_VALUE = 'a key has no value. Inside { }, put a space after each colon, and quote text that holds a comma.';

const keyOf = (path: Path): string =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .slice(1);

/** The library's `parseDocument`, yielding to the event loop: a file of 10,000 monitors takes half a second. */
function* parseYamlSteps(text: string, file: string, lines: LineCounter): Steps<Document[]> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) throw new InputError(`${file} is nested too deeply.`);
    if (lexeme === '\n') yield;
  }
  const composer = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' });
  return [...composer.compose([...tokens, ...parser.end()], true, text.length)];
}

/**
 * Rejects duplicate keys and keys without a value, and finds the node that each alias refers to. The library takes
 * quadratic time for duplicates and aliases, and silently reads `{ interval:5m }` as a key without a value.
 */
function checkKeysAndResolveAliases(
  yaml: Document,
  errorAt: (offset: number | undefined, message: string) => Error,
): AliasTargets {
  const anchors = new Map<string, Node>();
  const aliasTargets: AliasTargets = new Map();
  visit(yaml, {
    Alias: (_, alias) => void aliasTargets.set(alias, anchors.get(alias.source)),
    Value: (_, node) => {
      if (node.anchor) anchors.set(node.anchor, node);
      if (!isMap(node)) return;
      const seen = new Set<unknown>();
      for (const { key, value } of node.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) throw errorAt(key.range?.[0], 'not valid YAML: Map keys must be unique.');
        if (!value) throw errorAt(key.range?.[0], NO_VALUE);
        seen.add(key.value);
      }
    },
  });
  return aliasTargets;
}

export function* readDocumentSteps(saved: string, file: string): Steps<ConfigDocument> {
  if (saved.length > MAX_CHARACTERS) throw new InputError(`${file} is larger than 16 MiB.`);
  // Text pasted from a web page brings no-break spaces, which would pass unseen into a header.
  const text = saved.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ');
  const lines = new LineCounter();
  const errorAt = (offset: number | undefined, message: string): InputError =>
    new InputError(`${file}:${lines.linePos(offset ?? 0).line}: ${message}`);
  const [yaml, ...others] = (yield* parseYamlSteps(text, file, lines)) as [Document, ...Document[]];
  const [error] = [...yaml.errors, ...yaml.warnings];
  if (error) {
    const { line } = lines.linePos(error.pos[0]);
    const hint = /[{[][^'"]*\$\{/.test(text.split('\n')[line - 1] ?? '') ? ' Inside { } or [ ], quote "${VAR}".' : '';
    throw errorAt(error.pos[0], `not valid YAML: ${error.message.replace(/: .*/s, '')}.${hint}`);
  }
  const second = others.find(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (second) throw errorAt(second.range?.[0], 'a second YAML document starts here.');
  yield;
  const aliasTargets = checkKeysAndResolveAliases(yaml, errorAt);
  yield;
  let value: JsonObject;
  try {
    value = yaml.toJS({ maxAliasCount: 100_000 });
  } catch (error) {
    throw new InputError(`${file}: not valid YAML: ${(error as Error).message}.`);
  }
  // An editor empties a file before it writes it, and that must never read as "delete everything".
  if (value === null) throw new InputError(`${file} is empty. For no monitors at all, write "monitors: []".`);
  if (!isObject(value)) throw new InputError(`${file}:1: must hold keys such as monitors and channels.`);
  return new ConfigDocument(file, value, yaml, aliasTargets, lines);
}

/** A YAML file that knows the line of each of its keys. */
export class ConfigDocument {
  constructor(
    readonly file: string,
    readonly value: JsonObject,
    private readonly yaml: Document,
    private readonly aliasTargets: AliasTargets,
    private readonly lines: LineCounter,
  ) {}

  /** The text of a scalar as it was written: `007` where YAML reads 7. */
  sourceAt(path: Path): string | undefined {
    const { node, found } = this.find(path);
    return found && isScalar(node) ? node.source : undefined;
  }

  /** Names the file, line and key of each problem. */
  error(problems: readonly Problem[]): InputError {
    const shown = problems
      .slice(0, MAX_PROBLEMS_SHOWN)
      .map((problem) => ({ ...problem, line: this.lines.linePos(this.find(problem.path).offset).line }))
      .sort((a, b) => a.line - b.line)
      .map(({ line, path, message }) => `${this.file}:${line}: ${keyOf(path)}: ${message}`);
    const more = problems.length > shown.length ? [`… and ${problems.length - shown.length} more`] : [];
    return new InputError([...new Set(shown), ...more].join('\n'));
  }

  /** Follows the path as far as the file has it. */
  private find(path: Path): { node: unknown; offset: number; found: boolean } {
    let node: unknown = this.yaml.contents;
    let offset = 0;
    for (const step of path) {
      const entry = this.entryOf(node, step);
      if (!entry) return { node, offset, found: false };
      node = entry.value;
      offset = (isNode(entry.key) ? entry.key.range?.[0] : undefined) ?? offset;
    }
    return { node: isAlias(node) ? this.aliasTargets.get(node) : node, offset, found: true };
  }

  private entryOf(node: unknown, step: PropertyKey): { key: unknown; value: unknown } | undefined {
    if (isAlias(node)) return this.entryOf(this.aliasTargets.get(node), step);
    if (isSeq(node) && typeof step === 'number') return { key: node.items[step], value: node.items[step] };
    if (!isMap(node)) return undefined;
    const named = (name: PropertyKey): (typeof node.items)[0] | undefined =>
      node.items.find(({ key }) => isScalar(key) && key.source === name);
    const merged = named('<<')?.value;
    return named(step) ?? (isSeq(merged) ? merged.items : [merged]).map((map) => this.entryOf(map, step)).find(Boolean);
  }
}
