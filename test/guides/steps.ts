const BLOCK =
  /(?:Save this as `(?<file>[^`]+)`:\n\n|<!-- test: (?<note>.+) -->\n)?```(?<language>\w*)\n(?<text>[\s\S]*?)^```$/gm;

/**
 * What a guide tells its reader to do, in order. Every code block must be one of these:
 *
 * - a file, after the words "Save this as `NAME`:";
 * - `sh` commands, which must succeed unless they follow `<!-- test: exit N -->`. A `text` block after them is their
 *   whole output. After `<!-- test: retry -->` they are run until they give it;
 * - after `<!-- test: start NAME -->`, a command that keeps running;
 * - after `<!-- test: printed by NAME -->`, all that this command prints next.
 */
export function readSteps(markdown) {
  const steps = [];
  for (const { groups } of markdown.matchAll(BLOCK)) {
    const { file, note = '', language, text } = groups;
    const [, action, program] = /^(start|printed by) (\w+)$/.exec(note) ?? [];
    const previous = steps.at(-1);
    if (file) {
      steps.push({ action: 'save', file, text });
    } else if (action) {
      steps.push({ action, program, text });
    } else if (language === 'sh' && /^(|retry|exit \d+)$/.test(note)) {
      const exitStatus = Number(/\d+/.exec(note)?.[0] ?? 0);
      steps.push({ action: 'run', text, exitStatus, retry: note === 'retry' });
    } else if (language === 'text' && !note && previous?.action === 'run' && !previous.output) {
      previous.output = text;
    } else {
      throw new Error(`This block would not be tested:\n${text}`);
    }
  }
  return steps;
}

/** Masks ports, times and ids, and the padding of table columns, which depends on their width. */
export const masked = (output) =>
  output
    .replace(/127\.0\.0\.1:\d+/g, '127.0.0.1:PORT')
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)? UTC/g, 'TIME')
    .replace(/\b\d[\d,.]* m?s\b( \(DNS .*\))?/g, 'DURATION')
    .replace(/\b(inc|lk)_[0-9a-f]+/g, '$1_ID')
    .replace(/(?<=\S) {2,}/g, '  ');
