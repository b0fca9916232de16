import type { MaintenanceWindow } from '../../../health/maintenance.ts';
import { invalidFields } from '../../../service/errors.ts';
import type { Html } from '../../components/blocks.tsx';
import { CheckboxField, ChoicesField, type Options, SelectField, TextField, TICK_ONE } from '../../components/form.tsx';
import { capitalize } from '../../format.ts';
import { REMOVE, rowsOf, textIn, withRows } from './rows.ts';
import { fromLocalTime, isOffset, offsetOf, toLocalTime } from './zoned-time.ts';

const LIST = 'maintenance';
const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'].map((day) => [day, capitalize(day)] as const);

const isWeekly = (row: URLSearchParams): boolean => row.get('kind') === 'weekly';
const isFilled = (row: URLSearchParams): boolean => ['start', 'end', 'days'].some((key) => textIn(row, key));

function readWindow(row: URLSearchParams, index: number): MaintenanceWindow {
  const start = textIn(row, 'start');
  const end = textIn(row, 'end');
  const days = DAYS.map(([day]) => day).filter((day) => row.getAll('days').includes(day));
  const timezone = textIn(row, 'timezone');
  const problems = Object.entries({
    days: isWeekly(row) && days.length === 0 && TICK_ONE,
    start: !start && 'is required',
    end: !end && 'is required',
  }).flatMap(([key, problem]) => (problem ? [[`${LIST}.${index}.${key}`, problem]] : []));
  if (!start || !end || problems.length > 0) throw invalidFields(Object.fromEntries(problems));
  if (isWeekly(row)) return { start, end, days, timezone };
  try {
    return { start: fromLocalTime(start, timezone), end: fromLocalTime(end, timezone) };
  } catch {
    throw invalidFields({ [`${LIST}.${index}.timezone`]: 'is not a time zone that this service knows' });
  }
}

export function readWindows(form: URLSearchParams): MaintenanceWindow[] {
  return rowsOf(form, LIST).filter(isFilled).map(readWindow);
}

function rowOf({ start, end, days, timezone = '' }: MaintenanceWindow): URLSearchParams {
  if (!days) {
    // It is shown at the offset that it is stored with. That needs no zone's rules, so saving it again cannot move it.
    const offset = offsetOf(start);
    const times = { start: toLocalTime(start, offset), end: toLocalTime(end, offset) };
    return new URLSearchParams({ kind: 'once', ...times, timezone: offset ?? '' });
  }
  const row = new URLSearchParams({ kind: 'weekly', start, end, timezone });
  for (const day of days) row.append('days', day.slice(0, 3).toLowerCase());
  return row;
}

/** The values with these windows, or else their own, and an empty row of each kind in the weekly ones' zone. */
export function withWindows(values: URLSearchParams, windows?: readonly MaintenanceWindow[]): URLSearchParams {
  const filled = windows?.map(rowOf) ?? rowsOf(values, LIST).filter(isFilled);
  const timezone = filled.find(isWeekly)?.get('timezone') ?? '';
  const empty = ['weekly', 'once'].map((kind) => new URLSearchParams({ kind, timezone }));
  return withRows(values, LIST, [...filled, ...empty]);
}

let zoneNames: string[] | undefined;

function zoneOptions(chosen: string | null): Options {
  zoneNames ??= Intl.supportedValuesOf('timeZone');
  const names = new Set([...(chosen ? [chosen] : []), ...zoneNames]);
  const labelOf = (name: string): string => (isOffset(name) ? `UTC${name}` : name.replaceAll('_', ' '));
  return [['', 'UTC'], ...[...names].map((name) => [name, labelOf(name)] as const)];
}

function WindowRow({ row, index }: { row: URLSearchParams; index: number }): Html {
  const field = (key: string): string => `${LIST}.${index}.${key}`;
  const weekly = isWeekly(row);
  const type = weekly ? 'text' : 'datetime-local';
  return (
    <fieldset class="row" data-wants-zone={isFilled(row) || row.get('timezone') ? undefined : ''}>
      <legend>{weekly ? 'Every week' : 'Once'}</legend>
      <input type="hidden" name={field('kind')} value={weekly ? 'weekly' : 'once'} />
      {weekly && <ChoicesField name={field('days')} label="Starts on" options={DAYS} />}
      <div class="fields">
        <TextField name={field('start')} label="From" type={type} placeholder={weekly ? '02:00' : undefined} />
        <TextField name={field('end')} label="To" type={type} placeholder={weekly ? '04:00' : undefined} />
        <SelectField name={field('timezone')} label="Time zone" options={zoneOptions(row.get('timezone'))} />
      </div>
      {isFilled(row) && <CheckboxField name={field(REMOVE)} label="Remove this window" />}
    </fieldset>
  );
}

export function WindowFields({ values }: { values: URLSearchParams }): Html {
  return (
    <>
      <p class="muted small">A window raises no alerts and leaves uptime alone.</p>
      {rowsOf(values, LIST).map((row, index) => (
        <WindowRow row={row} index={index} />
      ))}
    </>
  );
}
