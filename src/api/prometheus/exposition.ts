import { mapSteps, runYielding } from '../../base/steps.ts';

const EXPOSITION_TYPE = 'text/plain; version=0.0.4; charset=utf-8';

const ESCAPED = /[\\"\n]/g;

/** Formats labels as the text between a sample's braces. */
export function labels(values: Record<string, string>): string {
  const escaped = (value: string): string => value.replace(ESCAPED, (found) => (found === '\n' ? '\\n' : `\\${found}`));
  return Object.entries(values)
    .map(([name, value]) => `${name}="${escaped(value)}"`)
    .join(',');
}

/** Adds a sample. One whose value is not known is left out. */
export type Gauge = (value: number | boolean | null | undefined, labels?: string) => void;

/** Prometheus's text format, in which the samples of one metric must be adjacent. */
export class Exposition {
  private readonly families: { header: string; samples: string[] }[] = [];

  gauge(name: string, help: string): Gauge {
    const samples: string[] = [];
    this.families.push({ header: `# HELP ${name} ${help}\n# TYPE ${name} gauge\n`, samples });
    return (value, labelText) => {
      if (value === null || value === undefined) return;
      samples.push(labelText ? `${name}{${labelText}} ${Number(value)}\n` : `${name} ${Number(value)}\n`);
    };
  }

  async response(): Promise<Response> {
    const nonEmpty = this.families.filter(({ samples }) => samples.length > 0);
    const text = new Blob(
      await runYielding(mapSteps(nonEmpty, ({ header, samples }) => new Blob([header + samples.join('')]))),
    );
    return new Response(text, { headers: { 'content-type': EXPOSITION_TYPE, 'cache-control': 'no-store' } });
  }
}

export const seconds = (ms: number | null | undefined): number | null => (typeof ms === 'number' ? ms / 1000 : null);

export const epochSeconds = (iso: string | null | undefined): number | null => (iso ? Date.parse(iso) / 1000 : null);
