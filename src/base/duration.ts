import { InputError } from './errors.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from './time.ts';

const UNIT_MS = { ms: 1, s: 1000, m: MINUTE_MS, min: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
const PART = /(\d+(?:\.\d+)?)(ms|s|min|m|h|d)/g;

/** Milliseconds in a duration such as `15s`, `5 min` or `1h30m`. A number without a unit is in `bareUnit`. */
export function parseDuration(value: string | number, bareUnit: 's' | 'ms'): number {
  const text = String(value).toLowerCase().replace(/\s+/g, '');
  const spelled = /^[\d.]+$/.test(text) ? text + bareUnit : text;
  if (spelled === '' || spelled.length > 40 || spelled.replace(PART, '') !== '') {
    throw new InputError(`"${String(value).slice(0, 40)}" is not a duration such as 500ms, 15s or 5m`);
  }
  let total = 0;
  for (const [, amount, unit] of spelled.matchAll(PART))
    total += Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS];
  return Math.round(total);
}
