import { sleep } from '../../base/time.ts';

const EXPOSITION_TYPE = 'text/plain; version=0.0.4; charset=utf-8';
/** A few milliseconds of work. */
const SAMPLES_PER_CHUNK = 5000;

const ESCAPED = /[\\"\n]/g;

const escaped = (value: string): string => value.replace(ESCAPED, (found) => (found === '\n' ? '\\n' : `\\${found}`));

/** Formats labels as the text between a sample's braces. */
export function labels(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(value)}"`)
    .join(',');
}

/** Adds a sample. One whose value is not known is left out. */
export type Gauge = (value: number | boolean | null | undefined, labels?: string) => void;

/** Prometheus's text format, in which the samples of one metric must be adjacent. */
export class Exposition {
  private readonly families: { name: string; help: string; values: number[]; labelTexts: string[] }[] = [];

  gauge(name: string, help: string): Gauge {
    const [values, labelTexts]: [number[], string[]] = [[], []];
    this.families.push({ name, help, values, labelTexts });
    return (value, labelText = '') => {
      if (value === null || value === undefined) return;
      values.push(Number(value));
      labelTexts.push(labelText);
    };
  }

  /** The text of 25,000 monitors is tens of megabytes, so it is made as it is sent, and other work goes on meanwhile. */
  response(): Response {
    const chunks = this.chunks();
    const encoder = new TextEncoder();
    const body = new ReadableStream({
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(encoder.encode(value));
      },
    });
    return new Response(body, { headers: { 'content-type': EXPOSITION_TYPE, 'cache-control': 'no-store' } });
  }

  private async *chunks(): AsyncGenerator<string> {
    let lines: string[] = [];
    for (const { name, help, values, labelTexts } of this.families) {
      if (values.length > 0) lines.push(`# HELP ${name} ${help}\n# TYPE ${name} gauge\n`);
      for (const [index, text] of labelTexts.entries()) {
        lines.push(text ? `${name}{${text}} ${values[index]}\n` : `${name} ${values[index]}\n`);
        if (lines.length < SAMPLES_PER_CHUNK) continue;
        yield lines.join('');
        lines = [];
        await sleep(0);
      }
    }
    yield lines.join('');
  }
}

export const seconds = (ms: number | null | undefined): number | null => (typeof ms === 'number' ? ms / 1000 : null);

export const epochSeconds = (iso: string | null | undefined): number | null => (iso ? Date.parse(iso) / 1000 : null);
