import * as z from 'zod';

const DAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const DAY_NAME = /^(sun(day)?|mon(day)?|tue(sday)?|wed(nesday)?|thu(rsday)?|fri(day)?|sat(urday)?)$/i;
const TIME_OF_DAY = /^([01]?\d|2[0-3]):[0-5]\d$|^24:00$/;
const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

const formatters = new Map<string, Intl.DateTimeFormat>();

/** Throws a RangeError for a zone that does not exist. */
function formatterFor(timeZone: string): Intl.DateTimeFormat {
  const key = timeZone.toLowerCase();
  const formatter =
    formatters.get(key) ??
    new Intl.DateTimeFormat('en-US', {
      timeZone,
      weekday: 'short',
      hour: '2-digit',
      minute: '2-digit',
      hourCycle: 'h23',
    });
  formatters.set(key, formatter);
  return formatter;
}

function isTimeZone(name: string): boolean {
  try {
    return Boolean(formatterFor(name));
  } catch {
    return false;
  }
}

function minuteOfDay(time: string): number {
  const [hour, minute] = time.split(':');
  return Number(hour) * 60 + Number(minute);
}

export const maintenanceWindowSchema = z
  .strictObject({
    start: z.string().describe('A time such as 2027-03-01T02:00:00Z, or with `days` a time of day such as 02:00'),
    end: z.string().describe('Like `start`. A weekly window that ends before it starts runs past midnight'),
    days: z
      .array(z.string().regex(DAY_NAME, 'must be a day of the week, such as sun'))
      .min(1)
      .max(7)
      .optional()
      .describe('The days on which a weekly window starts'),
    timezone: z
      .string()
      .refine(isTimeZone, 'must be a time zone such as Europe/Berlin')
      .optional()
      .describe('Of a weekly window; UTC by default'),
  })
  .superRefine((window, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    for (const key of ['start', 'end'] as const) {
      const time = window[key];
      if (window.days && !TIME_OF_DAY.test(time)) refuse(key, 'must be a time of day such as 02:00');
      if (!window.days && !(INSTANT.test(time) && Date.parse(time))) {
        refuse(key, 'must be a time with its zone, such as 2027-03-01T02:00:00Z; a weekly window needs days');
      }
    }
    if (window.days) {
      if (minuteOfDay(window.start) === minuteOfDay(window.end)) refuse('end', 'must differ from start');
      return;
    }
    if (window.timezone) refuse('timezone', 'belongs to weekly windows; put the offset in start and end');
    if (Date.parse(window.end) <= Date.parse(window.start)) refuse('end', 'must be after start');
  });

export type MaintenanceWindow = z.infer<typeof maintenanceWindowSchema>;

function covers({ start, end, days, timezone = 'UTC' }: MaintenanceWindow, at: number): boolean {
  if (!days) return Date.parse(start) <= at && at < Date.parse(end);
  const local = Object.fromEntries(
    formatterFor(timezone)
      .formatToParts(at)
      .map(({ type, value }) => [type, value]),
  );
  const today = DAYS.indexOf(String(local.weekday).toLowerCase());
  const startsOn = (index: number): boolean => days.some((day) => day.slice(0, 3).toLowerCase() === DAYS.at(index));
  const minute = minuteOfDay(`${local.hour}:${local.minute}`);
  const from = minuteOfDay(start);
  const to = minuteOfDay(end);
  if (from < to) return startsOn(today) && from <= minute && minute < to;
  return (startsOn(today) && from <= minute) || (startsOn(today - 1) && minute < to);
}

export function inMaintenance(windows: readonly MaintenanceWindow[], at: number): boolean {
  return windows.some((window) => covers(window, at));
}
