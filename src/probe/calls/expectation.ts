import { isObject, type Json, type JsonObject, member, pointerTo } from '../../base/json.ts';
import { findViolation } from '../../drift/validate.ts';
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

export const stringsIn = (value: Json | undefined): string[] =>
  typeof value === 'object' && value !== null
    ? Object.values(value).flatMap(stringsIn)
    : typeof value === 'string'
      ? [value]
      : [];

/** The first place at which `actual` lacks what `expected` has. Each item of an expected array may match any item. */
function findMismatch(
  expected: Json,
  actual: Json | undefined,
  path = '',
): { path: string; expected: Json; actual?: Json } | null {
  if (isObject(expected) && isObject(actual)) {
    for (const [key, value] of Object.entries(expected)) {
      const mismatch = findMismatch(value, member(actual, key), pointerTo(path, key));
      if (mismatch) return mismatch;
    }
    return null;
  }
  const matches =
    Array.isArray(expected) && Array.isArray(actual)
      ? expected.every((item) => actual.some((candidate) => !findMismatch(item, candidate)))
      : expected === actual;
  return matches ? null : { path, expected, actual };
}

export class Judge {
  constructor(
    private readonly answer: Answer,
    private readonly excerpt: Excerpt,
    private readonly parseJson: (text: string) => Json | undefined,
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
    if (contains === undefined || [...texts, ...stringsIn(structured)].some((text) => text.includes(contains)))
      return null;
    if (structured !== undefined && JSON.stringify(structured).includes(contains)) return null;
    return `Expected the result to contain "${this.excerpt(contains)}", but got ${this.shown()}`;
  }

  /** Any one of the JSON values in the result may meet the expectation. */
  private jsonFault({ json, schema }: Expectation): string | null {
    if (json === undefined && schema === undefined) return null;
    const { texts, structured } = this.answer;
    const values = [structured, ...texts.map(this.parseJson)].filter((value) => value !== undefined);
    if (values.length === 0) return `Expected JSON, but got ${this.shown()}`;
    const faults = values.map((value) => this.subsetFault(json, value) ?? this.schemaFault(schema, value));
    return faults.includes(null) ? null : (faults[0] as string);
  }

  private subsetFault(json: Json | undefined, value: Json): string | null {
    const mismatch = json === undefined ? null : findMismatch(json, value);
    if (!mismatch) return null;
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
