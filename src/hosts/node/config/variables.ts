import { InputError } from '../../../base/errors.ts';
import { isObject, type Json } from '../../../base/json.ts';
import type { Path, Problem } from './document.ts';
import type { SecretFiles } from './secret-files.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)(?::-([^}]*))?\}|file:([^}]+)\})?/g;
/** An alias can hold itself. The limit leaves room for a call's arguments and for the schema that it expects. */
const MAX_DEPTH = 64;

/** Escapes `${`, so that expanding the text gives it back unchanged. */
export function escapeReferences(text: string): string {
  return text.replaceAll('${', () => '$${');
}

/** Fills in `${VAR}`, `${VAR:-default}` and `${file:PATH}` after the YAML is parsed, so that no value can change the file's shape. */
export class Variables {
  /** What was taken from the environment and from files. */
  readonly values = new Set<string>();
  readonly problems: Problem[] = [];

  constructor(
    private readonly environment: Environment,
    private readonly files: SecretFiles,
  ) {}

  /** A copy without references. */
  expand(value: Json, path: Path): Json {
    if (typeof value === 'string') return this.expandText(value, path);
    if (path.length > MAX_DEPTH || this.problems.length > 1000) return this.addProblem(path, 'is nested too deeply');
    if (Array.isArray(value)) return value.map((item, index) => this.expand(item, [...path, index]));
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.expand(item, [...path, key])]));
  }

  private expandText(text: string, path: Path): string {
    return text.replace(REFERENCE, (whole, name?: string, fallback?: string, file?: string) => {
      if (whole === '$${') return '${';
      if (file) return this.readFile(file.trim(), path);
      if (!name) return this.addProblem(path, 'write a variable as ${NAME} or ${NAME:-default}, and a plain ${ as $${');
      // A secret that was read from a file often ends in a line break.
      const value = Object.hasOwn(this.environment, name) ? this.environment[name]?.trim() : undefined;
      if (value) this.values.add(value);
      const state = value === undefined ? 'not set' : 'empty';
      return value || (fallback ?? this.addProblem(path, `the environment variable ${name} is ${state}`));
    });
  }

  private readFile(file: string, path: Path): string {
    try {
      const value = this.files.read(file);
      if (!value) return this.addProblem(path, `the file ${file} is empty`);
      this.values.add(value);
      return value;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return this.addProblem(path, error.message);
    }
  }

  private addProblem(path: Path, message: string): string {
    this.problems.push({ path, message });
    return '';
  }
}
