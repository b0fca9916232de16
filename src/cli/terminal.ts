import picocolors from 'picocolors';

type Colors = ReturnType<typeof picocolors.createColors>;

/** A terminal that a person watches, and that can redraw a line. */
export function isInteractive(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== 'dumb';
}

function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  const wanted = FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : isInteractive(stream);
  return picocolors.createColors(wanted && !NO_COLOR);
}

export const colors = colorsFor(process.stdout);
export const errorColors = colorsFor(process.stderr);

// Control codes, line breaks, and the invisible characters that reorder or hide text.
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\uFFFE\uFFFF]/gu;

function jsonEscape(character: string): string {
  return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Makes untrusted text one printable line, with hidden characters escaped as `\u001b`. Add colour afterwards. */
export function safe(text: string): string {
  return safeJson(text.replace(/\r?\n|\t/g, ' '));
}

/** Like `safe`, but keeps line breaks. */
export function safeLines(text: string): string {
  return text.split('\n').map(safe).join('\n');
}

function safeJson(json: string): string {
  // GitHub's runner obeys `##[command]` anywhere in a line of a job's output, and `::command` at its start.
  return json
    .replace(UNPRINTABLE, jsonEscape)
    .replaceAll('##[', '##\\u005b')
    .replace(/^(\s*):(?=:)/, '$1\\u003a');
}

/** One line of JSON that parses back to `value`, and is escaped like `safe` text. */
export function jsonLine(value: unknown): string {
  return safeJson(JSON.stringify(value));
}

/** Like `jsonLine`, but indented over many lines. */
export function jsonText(value: unknown): string {
  return JSON.stringify(value, null, 2).split('\n').map(safeJson).join('\n');
}

/** A line of the result, on standard output. */
export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

/** A line that is not part of the result, on standard error. */
export function notice(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** A warning on standard error. The text is escaped. */
export function note(text: string): void {
  notice(`${errorColors.yellow('note')} ${safe(text)}`);
}

/** A line of `--verbose` output on standard error. The text is escaped. */
export function printTrace(text: string): void {
  notice(errorColors.dim(safe(text)));
}
