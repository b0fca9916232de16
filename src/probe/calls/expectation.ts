import { isObject, type Json, type JsonObject, member, pointerTo } from '../../base/json.ts';
import { findViolation } from '../../drift/validate.ts';
import { BoundedJson } from '../bounded-json.ts';
import type { Call, Expectation } from './schema.ts';

// Judges the result of a call. Each function returns a sentence that says what is wrong, or null.

/** Makes remote text safe to show. */
type Excerpt = (text: string) => string;

/** The content blocks of a tool's result or of a prompt's messages, or a resource's contents. Null if malformed. */
function blocksOf(call: Call, { content = [], messages, contents }: JsonObject): JsonObject[] | null {
  const list = call.tool !== undefined ? content : call.prompt !== undefined ? messages : contents;
  if (!Array.isArray(list)) return null;
  const blocks = call.prompt !== undefined ? list.map((message) => member(message, 'content')) : list;
  const isValid = (block: unknown): block is JsonObject =>
    isObject(block) &&
    (call.resource !== undefined
      ? typeof (block.text ?? block.blob) === 'string'
      : typeof block.type === 'string' && (block.type !== 'text' || typeof block.text === 'string'));
  return blocks.every(isValid) ? blocks : null;
}

function textsOf(blocks: JsonObject[]): string[] {
  return blocks.map((block) => block.text ?? member(block.resource, 'text')).filter((text) => typeof text === 'string');
}

/** What came back, in the forms that an expectation can test. */
export interface Answer {
  /** The server refused the call, with a JSON-RPC error or with `isError`. */
  refusal: string | null;
  texts: string[];
  structured?: Json;
}

/** Null if the result does not have the shape that the specification gives it. */
export function answerOf(call: Call, result: JsonObject): Answer | null {
  const blocks = blocksOf(call, result);
  if (!blocks) return null;
  const refusal = result.isError === true ? 'The tool returned an error' : null;
  return { refusal, texts: textsOf(blocks), structured: result.structuredContent };
}

/** Testing JSON cannot yield to the event loop, so its size and its work are bounded. */
const MAX_TESTED_LENGTH = 2 ** 20;
const MAX_TESTED_VALUES = 20;
const MAX_COMPARISONS = 2_000_000;

interface Mismatch {
  path: string;
  expected: Json;
  actual: Json | undefined;
}

/** The first place at which `actual` lacks what `expected` has. Each item of an expected array may match any item. */
function findMismatch(expected: Json, actual: Json | undefined, budget: { left: number }, path = ''): Mismatch | null {
  budget.left--;
  if (isObject(expected) && isObject(actual)) {
    for (const key of Object.keys(expected)) {
      const mismatch = findMismatch(expected[key] as Json, member(actual, key), budget, pointerTo(path, key));
      if (mismatch) return mismatch;
    }
    return null;
  }
  const matches =
    Array.isArray(expected) && Array.isArray(actual)
      ? expected.every((item) => budget.left > 0 && actual.some((other) => !findMismatch(item, other, budget)))
      : expected === actual;
  return matches ? null : { path, expected, actual };
}

function parseJson(text: string): Json | undefined {
  try {
    return (/^\s*[[{]/.test(text) ? new BoundedJson().parse(text) : JSON.parse(text)) as Json | undefined;
  } catch {
    return undefined;
  }
}

/** The structured result, and then the first texts that are JSON. Null if they are too long to test. */
export function jsonValuesOf({ structured, texts }: Answer): Json[] | null {
  const candidates = texts.slice(0, MAX_TESTED_VALUES);
  if ([JSON.stringify(structured ?? null), ...candidates].some((text) => text.length > MAX_TESTED_LENGTH)) return null;
  return [structured, ...candidates.map(parseJson)].filter((value) => value !== undefined);
}

const TOO_LARGE = 'The result is too large to test as JSON. Choose arguments that return less than 1 MiB';

/** Tests one answer against what was expected of it. */
export class Judge {
  private readonly comparisons = { left: MAX_COMPARISONS };

  constructor(
    private readonly answer: Answer,
    private readonly excerpt: Excerpt,
  ) {}

  fault(expect: Expectation, outputSchema: Json | undefined): string | null {
    const { refusal } = this.answer;
    if (refusal && !expect.error) return `${refusal}: ${this.shown()}`;
    if (!refusal && expect.error) return `Expected a refusal, but got ${this.shown()}`;
    return (refusal ? null : this.outputFault(outputSchema)) ?? this.textFault(expect) ?? this.jsonFault(expect);
  }

  private shown(): string {
    const { texts, structured } = this.answer;
    if (texts.length > 0) return `"${this.excerpt(texts.join('\n'))}"`;
    return structured === undefined ? 'no text' : this.shownJson(structured);
  }

  private shownJson(value: Json | undefined): string {
    return value === undefined ? 'nothing' : this.excerpt(JSON.stringify(value));
  }

  private outputFault(outputSchema: Json | undefined): string | null {
    if (!isObject(outputSchema)) return null;
    const { structured } = this.answer;
    if (structured === undefined) {
      return `The tool has an outputSchema but returned no structuredContent, which clients refuse. It returned ${this.shown()}`;
    }
    if (JSON.stringify(structured).length > MAX_TESTED_LENGTH) return TOO_LARGE;
    // A broken outputSchema is a finding about the tool list, and says nothing about this result.
    const violation = findViolation(outputSchema, structured);
    return violation && violation !== 'undecided'
      ? this.misfit("the tool's outputSchema", violation, structured)
      : null;
  }

  private misfit(schema: string, { path, message }: { path: string; message: string }, value: Json): string {
    return `The result does not fit ${schema}: ${this.excerpt(`${path || 'it'} ${message}`)}. It is ${this.shownJson(value)}`;
  }

  private textFault({ contains }: Expectation): string | null {
    const { texts, structured } = this.answer;
    if (contains === undefined || texts.some((text) => text.includes(contains))) return null;
    const json = JSON.stringify(structured) ?? '';
    if (json.includes(contains) || json.includes(JSON.stringify(contains).slice(1, -1))) return null;
    return `Expected the result to contain "${this.excerpt(contains)}", but got ${this.shown()}`;
  }

  /** Any one of the JSON values in the result may meet the expectation. */
  private jsonFault({ json, schema }: Expectation): string | null {
    if (json === undefined && schema === undefined) return null;
    const values = jsonValuesOf(this.answer);
    if (!values) return TOO_LARGE;
    if (values.length === 0) return `Expected JSON, but got ${this.shown()}`;
    const faults = values.map((value) => this.subsetFault(json, value) ?? this.schemaFault(schema, value));
    return faults.includes(null) ? null : (faults[0] as string);
  }

  private subsetFault(json: Json | undefined, value: Json): string | null {
    const mismatch = json === undefined ? null : findMismatch(json, value, this.comparisons);
    if (!mismatch) return null;
    if (this.comparisons.left <= 0) return TOO_LARGE;
    const where = mismatch.path === '' ? 'the result' : this.excerpt(mismatch.path);
    const verb = Array.isArray(mismatch.expected) ? 'to include' : 'to be';
    return `Expected ${where} ${verb} ${this.shownJson(mismatch.expected)}, but got ${this.shownJson(mismatch.actual)}`;
  }

  private schemaFault(schema: JsonObject | undefined, value: Json): string | null {
    const violation = schema && findViolation(schema, value);
    if (violation === 'undecided') return 'The result could not be tested: expect.schema is invalid or too complex';
    return violation ? this.misfit('expect.schema', violation, value) : null;
  }
}
