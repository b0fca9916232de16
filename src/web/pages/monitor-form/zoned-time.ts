import { DAY_MS, isoTime } from '../../../base/time.ts';

// Converts between the value of a `datetime-local` input and an ISO 8601 time with its offset. A zone is a name such as
// Europe/Berlin, or an offset such as +01:00, or undefined for UTC.

const OFFSET = /[+-]\d\d:\d\d/;

export const isOffset = (zone: string): boolean => OFFSET.exec(zone)?.[0] === zone;

/** Undefined for a time in UTC. */
export const offsetOf = (time: string): string | undefined => OFFSET.exec(time)?.[0];

/** The offset that a named zone has at a local time. Where its clocks skip or repeat that time, it is the earlier offset. */
function offsetIn(timeZone: string, local: string): string {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  const offsetAt = (at: number): string => offsetOf(format.format(at)) ?? '+00:00';
  const fits = (offset: string): boolean => offsetAt(Date.parse(local + offset)) === offset;
  const asUtc = Date.parse(`${local}Z`);
  const [before, after] = [offsetAt(asUtc - DAY_MS), offsetAt(asUtc + DAY_MS)];
  return [before, after].find(fits) ?? before;
}

/** Text that is no time is left for the caller to refuse. Throws a RangeError for a zone that does not exist. */
export function fromLocalTime(typed: string, zone: string | undefined): string {
  const local = typed.replace(/T\d\d:\d\d$/, '$&:00');
  if (!zone || Number.isNaN(Date.parse(`${local}Z`))) return `${local}Z`;
  return local + (isOffset(zone) ? zone : offsetIn(zone, local));
}

export function toLocalTime(time: string, offset = 'Z'): string {
  const offsetMs = -Date.parse(`1970-01-01T00:00:00${offset}`);
  return isoTime(Date.parse(time) + offsetMs).replace(/(:00)?(\.000)?Z$/, '');
}
