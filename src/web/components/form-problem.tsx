import { capitalize } from '../format.ts';
import type { FormProblem } from '../respond.ts';
import { type Html, Notice } from './blocks.tsx';

/** The label of each field of a form, by its name. */
export type Labels = Map<string, string>;

const isAtOrBelow = (path: string, name: string): boolean => path === name || path.startsWith(`${name}.`);

/** An error below a field, such as that of `headers.Accept` or `monitors.1`, names the entry that it is about. */
function wordError(name: string, path: string, text: string): string {
  const [entry = ''] = path.slice(name.length + 1).split(/(?<=^\d+)\./);
  if (entry === '') return text;
  return /^\d+$/.test(entry) ? `entry ${Number(entry) + 1}: ${text}` : `${entry} ${text}`;
}

/** What is wrong with a field, or with anything below it. */
export function errorsOf(problem: FormProblem | undefined, name: string): string[] {
  return Object.entries(problem?.fields ?? {})
    .filter(([path]) => isAtOrBelow(path, name))
    .map(([path, text]) => wordError(name, path, text));
}

/** For a key that has no field of its own: `calls.0.arguments` is "Call 1 arguments". */
function wordsOf(path: string): string {
  const words = path.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) + 1 : step.replaceAll('_', ' ')));
  return capitalize(
    words
      .join(' ')
      .replace(/\b(url|tls)\b/g, (short) => short.toUpperCase())
      .replace(/^calls (?=\d)/, 'call ')
      .replace(/^oauth/, 'OAuth'),
  );
}

/** A field in a row is named with its row, such as "Maintenance 1, From". */
function labelOf(name: string, labels: Labels): string {
  const row = /^\w+\.\d+(?=\.)/.exec(name)?.[0];
  return `${row ? `${wordsOf(row)}, ` : ''}${labels.get(name)}`;
}

/** The summary above a form. It names each field by its label, and links to it. */
export function FormProblemNotice({ problem, labels }: { problem: FormProblem; labels: Labels }): Html {
  const lines = Object.entries(problem.fields).map(([path, text]) => {
    const name = [...labels.keys()].find((field) => isAtOrBelow(path, field));
    return (
      <p>
        <strong>{name ? <a href={`#field-${name}`}>{labelOf(name, labels)}</a> : wordsOf(path)}:</strong>{' '}
        {name ? wordError(name, path, text) : text}
      </p>
    );
  });
  return (
    <div class="form-problem" tabindex={-1}>
      <Notice tone="bad">{lines.length > 0 ? lines : problem.message}</Notice>
    </div>
  );
}
